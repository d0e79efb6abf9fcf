#include "analysis/statistics/factorial/repeated_measures.h"

#include <array>

#include <doctest/doctest.h>

#include "tests/analysis/statistics/factorial/reference_designs.h"

namespace meshjury::test::repeated_measures_tests {

using namespace statistics::factorial;

TEST_CASE("factorial: the repeated-measures ANOVA matches R") {
  // F and the Greenhouse-Geisser p of anova.mlm(test = "Spherical") in R 4.2.2.
  const std::array<std::array<double, 2>, 3> expected{
      {{94.21505003, 5.684355632e-10}, {21.97588123, 1.762382663e-07}, {2.303899697, 0.07311471302}}};
  FactorialStudy study = simulate_factorial_study(get_reference_designs().at("complete"), 1);
  study.votes.push_back(study.votes.front());  // an equal repetition must not change its stimulus's weight
  const auto effects = run_repeated_measures_anova(study.build_table());
  REQUIRE(effects.has_value());
  REQUIRE(effects->size() == expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK((*effects)[i].test.f / expected[i][0] == doctest::Approx(1).epsilon(1e-8));
    CHECK((*effects)[i].test.p / expected[i][1] == doctest::Approx(1).epsilon(1e-8));
  }
}

TEST_CASE("factorial: an incomplete design has no repeated-measures ANOVA") {
  const auto check_failure = [](const FactorialSimulation& simulation, AnovaFailure expected) {
    const auto effects = run_repeated_measures_anova(simulate_factorial_study(simulation, 1).build_table());
    REQUIRE(!effects.has_value());
    CHECK(effects.error() == expected);
  };
  check_failure({.level_counts = {1}}, AnovaFailure::no_varying_factor);
  check_failure({.observer_count = 1}, AnovaFailure::single_observer);
  check_failure({.repetition_count = 2, .vote_probability = 0.7}, AnovaFailure::missing_votes);
  check_failure(get_reference_designs().at("empty_cell"), AnovaFailure::empty_cells);
  check_failure(get_reference_designs().at("between_contents"), AnovaFailure::unbalanced_contents);
}

}  // namespace meshjury::test::repeated_measures_tests
