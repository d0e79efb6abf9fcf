#include "analysis/statistics/factorial/mixed_model.h"

#include <array>
#include <string>

#include <doctest/doctest.h>

#include "analysis/statistics/factorial/reml_fit.h"
#include "tests/analysis/statistics/factorial/reference_designs.h"

namespace meshjury::test::mixed_model_tests {

using namespace statistics::factorial;

struct ExpectedFit {
  std::string design;
  std::array<double, 4> variances;             ///< observer, content, stimulus, residual
  std::vector<std::array<double, 3>> effects;  ///< f, df1, df2
  std::array<double, 3> first_mean;            ///< value, se, df
  std::array<double, 3> first_contrast;        ///< value, se, df
};

// From lme4 1.1.31, lmerTest 3.1.3 and emmeans 1.8.4, with sum contrasts. The mean of "empty_cell" is emmeans' over
// the two levels of factor 1 that every level of factor 0 has. The first F of "nested" is the square of emmeans' t.
static std::vector<ExpectedFit> get_expected_fits() {
  return {
      {"between_contents",
       {0.118207, 0.0931697, 0.114221, 0.329863},
       {{0.105961, 1, 5.04538}, {5.50276, 2, 9.94809}, {0.347971, 2, 9.93349}},
       {3.06533, 0.214659, 7.82524},
       {0.0945531, 0.29047, 5.04538}},
      {"between_observers",
       {0.274959, 0.109238, 0.117477, 0.260145},
       {{0.371662, 1, 13.2014}, {4.19248, 2, 20.0716}, {0.214048, 2, 20.0657}},
       {2.98648, 0.28162, 14.5764},
       {-0.206282, 0.338366, 13.2014}},
      {"complete",
       {0.197783, 0.244965, 0.0814951, 0.381211},
       {{22.8519, 2, 44}, {7.53013, 3, 44}, {0.715564, 6, 44}},
       {2.86893, 0.266717, 7.51007},
       {-0.343549, 0.106425, 44}},
      {"empty_cell",
       {0.207574, 0.18794, 0.0381015, 0.330736},
       {{16.5247, 2, 27.6074}, {20.2957, 2, 28.4642}, {0.634316, 3, 28.2452}},
       {2.79717, 0.250417, 9.33563},
       {-0.259485, 0.103837, 29.3212}},
      {"nested",
       {0.175891, 0.119207, 0.034804, 0.33011},
       {{6.62283, 1, 20.0866}, {2.57067, 4, 20.0719}},
       {2.91676, 0.208662, 9.63545},
       {-0.258095, 0.10029, 20.0866}},
      {"one_content",
       {0.355564, 0, 0, 0.387697},
       {{0.600943, 1, 46.7126}, {4.04381, 2, 46.5922}, {0.0424683, 2, 46.5615}},
       {3.62263, 0.208747, 16.0135},
       {0.12416, 0.160164, 46.7126}},
      {"one_observer",
       {0, 0.423869, 0, 0.252736},
       {{12.9579, 1, 20}, {3.40259, 2, 20}, {2.90471, 2, 20}},
       {2.5117, 0.318783, 4.74807},
       {-0.6608, 0.18357, 20}},
      {"panels",
       {0.139938, 0.118699, 0.103488, 0.363681},
       {{43.6124, 1, 54.9021}, {6.11529, 2, 54.9088}, {0.310138, 2, 54.8751}},
       {3.25917, 0.118372, 14.3368},
       {-0.555393, 0.0840999, 54.9021}},
      {"repetitions",
       {0.225304, 0.204656, 0.0482349, 0.347915},
       {{16.7678, 2, 43.0505},
        {38.0141, 1, 43.4543},
        {3.76013, 1, 43.0039},
        {2.04783, 2, 43.1704},
        {1.81076, 2, 43.1551},
        {0.00571729, 1, 43.5614},
        {5.11865, 2, 42.8921}},
       {3.00145, 0.25286, 8.47373},
       {-0.160667, 0.0918991, 44.0658}},
      {"singular",
       {0.175335, 0, 0, 0.317422},
       {{33.1695, 1, 237.878}, {9.20209, 2, 237.939}, {0.0923587, 2, 237.397}},
       {3.05763, 0.130983, 12.8957},
       {-0.411501, 0.07145, 237.878}},
      {"sparse",
       {0.149149, 0.183775, 0.0836593, 0.370458},
       {{45.1943, 2, 154.602}, {15.4817, 4, 154.435}, {0.897503, 8, 154.657}},
       {3.18835, 0.132639, 13.4338},
       {-0.191089, 0.0596478, 154.336}},
  };
}

static doctest::Approx approximate(double expected, double tolerance) {
  return doctest::Approx(expected).epsilon(tolerance).scale(1e-3);
}

static void check_estimate(const LinearEstimate& estimate, const std::array<double, 3>& expected, double tolerance) {
  CHECK(std::abs(estimate.value - expected[0]) < 1e-4);
  CHECK(estimate.se == approximate(expected[1], tolerance));
  CHECK(estimate.df == approximate(expected[2], tolerance));
}

TEST_CASE("factorial: the mixed model matches lmerTest and emmeans") {
  for (const ExpectedFit& expected : get_expected_fits()) {
    CAPTURE(expected.design);
    const auto model =
        fit_mixed_model(simulate_factorial_study(get_reference_designs().at(expected.design), 1).build_table());
    REQUIRE(model.has_value());
    const double tolerance = model->approximation_error > 0 ? 5e-3 : 1e-3;
    const std::array variances{model->observer.variance, model->content.variance, model->stimulus.variance,
                               model->residual_variance};
    for (std::size_t i = 0; i < variances.size(); ++i)
      CHECK(variances[i] == approximate(expected.variances[i], tolerance));
    REQUIRE(model->effects.size() == expected.effects.size());
    for (std::size_t i = 0; i < expected.effects.size(); ++i) {
      CHECK(model->effects[i].test.f == approximate(expected.effects[i][0], tolerance));
      CHECK(model->effects[i].test.df1 == expected.effects[i][1]);
      CHECK(model->effects[i].test.df2 == approximate(expected.effects[i][2], tolerance));
    }
    check_estimate(model->marginal_means[0].means[0].mean, expected.first_mean, tolerance);
    check_estimate(model->contrasts[0].difference, expected.first_contrast, tolerance);
  }
}

TEST_CASE("factorial: estimated traces give the variances of exact traces") {
  const CellTable table = simulate_factorial_study(get_reference_designs().at("sparse"), 2).build_table();
  const auto fixed = build_fixed_effects(table);
  REQUIRE(fixed.has_value());
  const auto estimated = fit_reml(table, *fixed);
  const auto exact = fit_reml(table, *fixed, table.observer_count);
  REQUIRE((estimated && exact));
  CHECK(estimated->approximation_error > 0);
  CHECK(estimated->approximation_error <= 0.002);
  CHECK(exact->approximation_error == 0);
  for (std::size_t k = 0; k < component_count; ++k)
    CHECK(estimated->components[k].variance == approximate(exact->components[k].variance, 0.006));
}

TEST_CASE("factorial: in a complete design, interaction means and simple contrasts are those of the raw votes") {
  const FactorialStudy study = simulate_factorial_study({}, 3);
  std::array<std::array<double, 3>, 2> cell_means{};
  for (const Observation& vote : study.votes)
    cell_means[study.design.factor_levels[0][vote.stimulus]][study.design.factor_levels[1][vote.stimulus]] +=
        vote.score / 60;
  const auto model = fit_mixed_model(study.build_table());
  REQUIRE(model.has_value());
  REQUIRE(model->interaction_means.at(0).means.size() == 6);
  for (const MarginalMean& entry : model->interaction_means[0].means)
    CHECK(entry.mean.value == approximate(cell_means[entry.levels[0]][entry.levels[1]], 1e-9));
  REQUIRE(model->simple_contrasts.size() == 5);
  for (const SimpleContrasts& simple : model->simple_contrasts) {
    const auto get_mean = [&](std::uint32_t level) {
      return simple.condition_factor == 0 ? cell_means[simple.condition_level][level]
                                          : cell_means[level][simple.condition_level];
    };
    for (const Contrast& contrast : simple.contrasts)
      CHECK(contrast.difference.value == approximate(get_mean(contrast.a) - get_mean(contrast.b), 1e-9));
  }
}

TEST_CASE("factorial: the result is invariant to vote order, index gaps and the unit of the scores") {
  FactorialStudy study = simulate_factorial_study({.vote_probability = 0.6}, 4);
  const auto original = fit_mixed_model(study.build_table());
  Random(1).shuffle_items(study.votes);
  for (Observation& vote : study.votes) vote = {3 * vote.observer + 1, vote.stimulus, 1e6 + 100 * vote.score};
  study.votes.push_back({0, 0, statistics::undefined});
  for (std::uint32_t& level : study.design.factor_levels[0]) level = 10 * level + 5;
  const auto changed = fit_mixed_model(study.build_table());
  REQUIRE((original && changed));
  CHECK(changed->contrasts[0].b == 15);
  CHECK(changed->contrasts[0].difference.value == approximate(100 * original->contrasts[0].difference.value, 1e-5));
  for (std::size_t i = 0; i < original->effects.size(); ++i)
    CHECK(changed->effects[i].test.p == approximate(original->effects[i].test.p, 1e-4));
}

}  // namespace meshjury::test::mixed_model_tests
