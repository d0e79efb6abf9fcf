#include "analysis/statistics/factorial/headline.h"

#include <algorithm>
#include <map>
#include <string>

#include <doctest/doctest.h>

#include "tests/analysis/statistics/factorial/simulated_study.h"

namespace meshjury::test::headline_tests {

using namespace statistics::factorial;

static Headline simulate_headline(const FactorialSimulation& simulation, std::uint64_t seed) {
  const CellTable table = simulate_factorial_study(simulation, seed).build_table();
  const auto model = fit_mixed_model(table);
  REQUIRE(model.has_value());
  return decide_headline(table, *model);
}

TEST_CASE("factorial: without a true effect, the headline claims a difference in at most 6% of studies") {
  const auto select_unbalanced = [](auto content, auto& levels) { return levels[0] == 0 || content < 3; };
  const std::map<std::string, FactorialSimulation> designs{
      {"balanced", {.observer_count = 8}},
      {"unbalanced",
       {.vote_probability = 0.6, .content_sd = 1, .has_grades = true, .select_stimulus = select_unbalanced}},
      {"observer slopes", {.level_counts = {3}, .stimulus_sd = 0, .observer_slope_sd = 0.6}},
      {"content slopes", {.observer_count = 8, .content_slope_sd = 0.5}},
      {"both slopes, unbalanced",
       {.vote_probability = 0.6,
        .stimulus_sd = 0.1,
        .observer_slope_sd = 0.5,
        .content_slope_sd = 0.3,
        .select_stimulus = select_unbalanced}},
  };
  constexpr int study_count = 300;
  for (const auto& design : designs) {
    CAPTURE(design.first);
    int claim_count = 0;
    for (int seed = 0; seed < study_count; ++seed)
      if (std::ranges::contains(simulate_headline(design.second, seed).factors, Verdict::difference,
                                &FactorVerdict::verdict))
        ++claim_count;
    CHECK(claim_count <= 0.06 * study_count);
  }
}

TEST_CASE("factorial: the headline finds a planted winner and a planted interaction") {
  const FactorialSimulation simulation{
      .observer_count = 24, .content_count = 6, .level_counts = {2, 4}, .get_effect = [](auto& levels) {
        return levels[0] * (levels[1] < 2 ? 0.2 : 1.4);
      }};
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const Headline headline = simulate_headline(simulation, seed);
    CHECK(headline.factors[0].highest_level == 1U);
    CHECK(headline.factors[0].lowest_level == 0U);
    CHECK(headline.interactions == std::vector<Term>{{0, 1}});
    CHECK(headline.generalizes_to_contents);
  }
}

TEST_CASE("factorial: a difference on one of three contents does not generalize") {
  FactorialStudy study = simulate_factorial_study({.content_count = 3, .level_counts = {2, 10}, .stimulus_sd = 0}, 1);
  for (Observation& vote : study.votes)
    if (study.design.contents[vote.stimulus] == 0) vote.score += 2 * study.design.factor_levels[0][vote.stimulus];
  const CellTable table = study.build_table();
  const auto model = fit_mixed_model(table);
  REQUIRE(model.has_value());
  const FactorVerdict verdict = decide_headline(table, *model).factors[0];
  CHECK(verdict.verdict == Verdict::not_general);
  CHECK(verdict.content_specific_differences.at(0).higher_level == 1);
}

}  // namespace meshjury::test::headline_tests
