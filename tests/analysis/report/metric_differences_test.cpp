#include <algorithm>
#include <bit>
#include <cmath>
#include <format>
#include <string>
#include <utility>
#include <vector>

#include "analysis/report/output/validation_output.h"
#include "analysis/results/validation.h"
#include "analysis/results/validation_input.h"
#include "analysis/statistics/basic/descriptive.h"
#include "core/files.h"
#include "core/random.h"
#include "tests/analysis/option_context.h"
#include "tests/helpers/json_checks.h"
#include "tests/helpers/test_paths.h"

using namespace meshjury;

namespace {

// Each metric is the score plus its own independent noise.
results::Validation validate_noisy_metrics(const std::vector<double>& noise_sds, int row_count, Random& random) {
  results::ValidationInput input;
  for (std::size_t i = 0; i < noise_sds.size(); ++i) input.metrics.push_back(std::format("m{}", i));
  for (int i = 0; i < row_count; ++i) {
    results::ValidationRow row{.stimulus = std::format("s{}", i), .score = random.draw_uniform(1, 5), .ci95 = 0.4};
    for (const double noise_sd : noise_sds) row.values.push_back(row.score + noise_sd * random.draw_normal());
    input.rows.push_back(std::move(row));
  }
  return results::validate_metrics(std::move(input), test::option_context);
}

// Holm's p-value by its definition as a closed test: the largest Bonferroni p-value of any subset with that member.
double compute_closed_test_p(const std::vector<double>& p_values, std::size_t member_index) {
  double max_p = 0;
  for (unsigned subset = 1; subset < 1U << p_values.size(); ++subset) {
    if ((subset >> member_index & 1U) == 0) continue;
    double min_p = 1;
    for (std::size_t i = 0; i < p_values.size(); ++i) {
      if ((subset >> i & 1U) != 0) min_p = std::min(min_p, p_values[i]);
    }
    max_p = std::max(max_p, std::min(1.0, min_p * std::popcount(subset)));
  }
  return max_p;
}

void check_holm_family(const Json& tests, const std::string& raw_key, const std::string& adjusted_key,
                       double side_count = 1) {
  CAPTURE(adjusted_key);
  std::vector<double> p_values;
  for (const Json& pair : tests) p_values.push_back(side_count * pair.at(raw_key).get<double>());
  REQUIRE(p_values.size() == 10);
  for (std::size_t i = 0; i < p_values.size(); ++i) {
    test::check_close(tests[i].at(adjusted_key), compute_closed_test_p(p_values, i), 1e-12);
  }
}

}  // namespace

TEST_CASE("metric differences: Zou's p-value equals SciPy's inversion of the interval") {
  struct Case {
    double r_a, r_b, r_between;
    std::size_t row_count;
    double expected_p;
  };
  for (const Case& example :
       {Case{0.9, 0.8, 0.85, 50, 0.005440432387096924}, Case{0.95, 0.85, 0.88, 20, 0.023680297071713312},
        Case{0.6, 0.55, 0.7, 200, 0.24905361969002923}, Case{0.9, 0.5, 0.6, 40, 2.1708756670311012e-07}}) {
    const statistics::PredictionErrors a{.n = example.row_count, .parameter_count = 4, .pearson = example.r_a};
    const statistics::PredictionErrors b{.n = example.row_count, .parameter_count = 4, .pearson = example.r_b};
    CHECK(std::abs(statistics::compare_prediction_errors(a, b, example.r_between).zou_p / example.expected_p - 1) <
          1e-8);
    CHECK(std::abs(statistics::compare_prediction_errors(b, a, example.r_between).zou_p / example.expected_p - 1) <
          1e-8);
  }
}

TEST_CASE("metric differences: every family is adjusted by Holm's method, and verdicts follow the adjusted p") {
  Random random(11);
  std::size_t overturned_count = 0;
  for (const int row_count : {20, 40, 60, 80}) {
    const Json result = report::convert_to_json(validate_noisy_metrics({0.4, 0.5, 0.6, 0.75, 1.2}, row_count, random));
    check_holm_family(result["differences"], "p", "p_holm");
    check_holm_family(result["differences"], "fisher_p", "fisher_p_holm");
    check_holm_family(result["differences"], "rmse_p_one_sided", "rmse_p_holm", 2);
    for (const std::string key : {"p_different_similar", "p_better_worse", "p_c0"}) {
      check_holm_family(result["krasula"]["differences"], key, key + "_holm");
    }
    for (const Json& pair : result["differences"]) {
      const bool excludes_zero = pair["zou_ci95"][0] > 0 || pair["zou_ci95"][1] < 0;
      CHECK(excludes_zero == (pair["p"] < 0.05));
      CHECK(pair["significant"] == (pair["p_holm"] < 0.05));
      if (excludes_zero && pair["significant"] == false) ++overturned_count;
    }
  }
  CHECK(overturned_count > 0);
}

TEST_CASE("metric differences: the tests on cubic fits equal SciPy's" * doctest::skip(!test::has_reference_data())) {
  const std::string name = "icip2020-pointcloud-metrics";
  const Json expected =
      Json::parse(read_file(test::get_reference_data_path("ratings/expected/" + name + ".json"), 1 << 20));
  const results::Validation validation = results::validate_metrics(
      results::read_scores(
          tables::read_table(test::get_reference_data_path("ratings/data/" + name + ".csv"), test::option_context)),
      test::option_context);
  const auto predict_scores = [&](const Json& metric_name) {
    const auto metric =
        std::ranges::find(validation.metrics, metric_name.get<std::string>(), &results::MetricAgreement::metric);
    const results::MetricFit& fit = *metric->find_fit(statistics::MappingKind::cubic);
    std::vector<double> predictions;
    predictions.reserve(validation.input.rows.size());
    for (const results::ValidationRow& row : validation.input.rows) {
      predictions.push_back(fit.mapping(row.values[metric - validation.metrics.begin()]));
    }
    return std::pair(fit.errors, predictions);
  };
  REQUIRE(expected["differences_after_monotone_cubic"].size() == 10);
  for (const Json& pair : expected["differences_after_monotone_cubic"]) {
    const auto [errors_a, predictions_a] = predict_scores(pair["a"]);
    const auto [errors_b, predictions_b] = predict_scores(pair["b"]);
    const statistics::PredictionDifference actual = statistics::compare_prediction_errors(
        errors_a, errors_b, statistics::compute_pearson(predictions_a, predictions_b));
    const Json figures{{"fisher_z", actual.fisher_z},
                       {"fisher_p", actual.fisher_p},
                       {"rmse_f", actual.rmse_f},
                       {"rmse_f_critical", actual.rmse_f_critical},
                       {"rmse_p_one_sided", actual.rmse_p_one_sided},
                       {"r_between", actual.r_between},
                       {"outlier_z", actual.outlier_z},
                       {"zou_ci95", {actual.zou_low, actual.zou_high}}};
    for (const auto& [key, value] : figures.items()) test::check_close(value, pair.at(key), 1e-5);
  }
}
