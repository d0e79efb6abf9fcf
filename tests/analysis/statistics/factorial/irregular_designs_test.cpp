#include <algorithm>
#include <cmath>

#include <doctest/doctest.h>

#include "analysis/statistics/factorial/headline.h"
#include "tests/analysis/statistics/factorial/reference_designs.h"

namespace meshjury::test::irregular_design_tests {

using namespace statistics::factorial;

static MixedModel fit_table(const CellTable& table) {
  auto model = fit_mixed_model(table);
  REQUIRE(model.has_value());
  return *model;
}

static CellTable simulate_table(const FactorialSimulation& simulation) {
  return simulate_factorial_study(simulation, 1).build_table();
}

static void check_failure(const CellTable& table, ModelFailure expected) {
  const auto model = fit_mixed_model(table);
  REQUIRE(!model.has_value());
  CHECK(model.error() == expected);
}

TEST_CASE("factorial: each variance that is not estimated has its reason") {
  const auto designs = get_reference_designs();
  const MixedModel one_content = fit_table(simulate_table(designs.at("one_content")));
  CHECK(one_content.content.state == VarianceState::single_level);
  CHECK(one_content.stimulus.state == VarianceState::absorbed);
  const MixedModel one_observer = fit_table(simulate_table(designs.at("one_observer")));
  CHECK(one_observer.observer.state == VarianceState::single_level);
  CHECK(one_observer.stimulus.state == VarianceState::pooled);
  CHECK(fit_table(simulate_table(designs.at("singular"))).content.state == VarianceState::zero);

  FactorialStudy study = simulate_factorial_study({}, 1);
  for (std::uint32_t i = 0; i < study.votes.size(); ++i) study.votes[i].observer = i;
  CHECK(fit_table(study.build_table()).observer.state == VarianceState::pooled);
}

TEST_CASE("factorial: a factor that is confounded with the contents gives no winner") {
  const CellTable table =
      simulate_table({.content_count = 2,
                      .select_stimulus = [](auto content, auto& levels) { return levels[0] == content; },
                      .get_effect = [](auto& levels) { return 2.0 * levels[0]; }});
  CHECK(table.factors[0].is_constant_within_contents);
  CHECK(table.factors[0].is_unbalanced_over_contents);
  CHECK(!table.factors[1].is_unbalanced_over_contents);
  const MixedModel model = fit_table(table);
  CHECK(model.content.state == VarianceState::absorbed);
  CHECK(decide_headline(table, model).factors[0].verdict == Verdict::not_comparable);
}

TEST_CASE("factorial: with an empty cell, means and contrasts use matched cells") {
  const CellTable table =
      simulate_table({.stimulus_sd = 0,
                      .residual_sd = 0.05,
                      .select_stimulus = [](auto, auto& levels) { return levels != FactorLevels{1, 0}; },
                      .get_effect = [](auto& levels) { return 1.0 * levels[1]; }});
  CHECK(table.count_empty_cells() == 1);
  const MixedModel model = fit_table(table);
  const MeanTable& means = model.marginal_means[0];
  CHECK(means.basis == AverageBasis::matched_cells);
  CHECK(std::abs(means.means[0].mean.value - means.means[1].mean.value) < 0.03);
  CHECK(std::abs(model.contrasts[0].difference.value) < 0.03);
  CHECK(model.effects[2].test.df1 == 1);
}

TEST_CASE("factorial: a nested factor is compared only within its parent") {
  const CellTable table = simulate_table(get_reference_designs().at("nested"));
  CHECK(table.is_nested(1, 0));
  const MixedModel model = fit_table(table);
  REQUIRE(model.omitted_terms.size() == 1);
  CHECK(model.omitted_terms[0].reason == TermOmission::nested);
  REQUIRE(model.contrasts.size() == 7);
  CHECK(model.contrasts[0].basis == AverageBasis::nested_cells);
  for (std::size_t i = 1; i < 7; ++i) CHECK(model.contrasts[i].a / 3 == model.contrasts[i].b / 3);
}

TEST_CASE("factorial: references are excluded, and an absent level is not tested") {
  // Codecs 0 and 1 have three levels, codec 2 has none, and codec 3 becomes the reference.
  const CellTable table = simulate_table({.level_counts = {4, 3}, .select_stimulus = [](auto, auto& levels) {
                                            if (levels[0] < 2) return true;
                                            if (levels[1] > 0) return false;
                                            levels = {levels[0] == 2 ? 2 : absent_level, absent_level};
                                            return true;
                                          }});
  CHECK(table.excluded_stimulus_count == 5);
  const MixedModel model = fit_table(table);
  REQUIRE(model.effects.size() == 3);
  CHECK(model.effects[0].test.df1 == 1);
  CHECK(model.effects[1].test.df1 == 2);
  CHECK(model.effects[2].test.df1 == 2);
  CHECK(model.contrasts[0].basis == AverageBasis::matched_cells);
  CHECK(model.contrasts[1].basis == AverageBasis::nested_cells);
}

TEST_CASE("factorial: constant and aliased factors are not modeled") {
  FactorialStudy study = simulate_factorial_study({.level_counts = {2, 1}}, 1);
  study.design.factor_levels.push_back(study.design.factor_levels[0]);
  const CellTable table = study.build_table();
  CHECK(table.factors[1].role == FactorRole::constant);
  CHECK(table.factors[2].role == FactorRole::aliased);
  CHECK(fit_table(table).effects.size() == 1);
}

TEST_CASE("factorial: interactions that the stimuli cannot support are pooled") {
  // 1 + 10 + 40 columns fit into three quarters of about 100 stimuli, and 80 more do not.
  const MixedModel model = fit_table(simulate_table(
      {.observer_count = 4,
       .level_counts = {3, 3, 3, 3, 3},
       .select_stimulus = [random = Random(1)](auto, auto&) mutable { return random.draw_bernoulli(0.08); }}));
  CHECK(model.interaction_order == 2);
  CHECK(model.effects.size() == 15);
  CHECK(std::ranges::count(model.omitted_terms, TermOmission::too_few_stimuli, &OmittedTerm::reason) == 16);
  CHECK(model.marginal_means[0].basis == AverageBasis::full_grid);
}

TEST_CASE("factorial: data without a model give the reason") {
  check_failure(FactorialStudy().build_table(), ModelFailure::no_varying_factor);
  check_failure(simulate_table({.level_counts = {1}}), ModelFailure::no_varying_factor);
  check_failure(simulate_table({.observer_count = 1, .content_count = 1, .level_counts = FactorLevels(9, 2)}),
                ModelFailure::too_many_factors);
  check_failure(simulate_table({.observer_count = 2, .content_count = 1, .level_counts = {501}}),
                ModelFailure::too_many_levels);
  check_failure(simulate_table({.has_grades = true, .get_effect = [](auto&) { return 100.0; }}),
                ModelFailure::constant_scores);
  check_failure(simulate_table({.observer_count = 1, .content_count = 1, .level_counts = {3}}),
                ModelFailure::no_residual_df);
  check_failure(simulate_table({.observer_sd = 0, .residual_sd = 0}), ModelFailure::no_residual_variance);
}

TEST_CASE("factorial: random small designs give finite results or a reason") {
  int fit_count = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const auto draw_count = [&](std::size_t limit) { return static_cast<std::uint32_t>(1 + random.draw_index(limit)); };
    const CellTable table = simulate_factorial_study({.observer_count = draw_count(5),
                                                      .content_count = draw_count(4),
                                                      .level_counts = {draw_count(3), draw_count(3), draw_count(2)},
                                                      .repetition_count = draw_count(2),
                                                      .vote_probability = random.draw_uniform(0.2, 1.2),
                                                      .has_grades = random.draw_bernoulli(0.5),
                                                      .select_stimulus =
                                                          [&](auto, auto& levels) {
                                                            if (random.draw_bernoulli(0.1)) levels[1] = absent_level;
                                                            return random.draw_bernoulli(0.7);
                                                          }},
                                                     seed)
                                .build_table();
    const auto model = fit_mixed_model(table);
    if (!model) {
      CHECK(model.error() != ModelFailure::not_converged);
      continue;
    }
    ++fit_count;
    for (const Effect& effect : model->effects) CHECK((effect.test.p >= 0 && effect.test.p <= 1));
    for (const Contrast& contrast : model->contrasts) CHECK((contrast.difference.se > 0 && contrast.p_holm <= 1));
    CHECK(decide_headline(table, *model).factors.size() == table.modeled_factors.size());
  }
  CHECK(fit_count > 250);
}

}  // namespace meshjury::test::irregular_design_tests
