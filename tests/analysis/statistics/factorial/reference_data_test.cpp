#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "analysis/statistics/factorial/headline.h"
#include "analysis/statistics/factorial/repeated_measures.h"
#include "tests/analysis/statistics/factorial/simulated_study.h"
#include "tests/helpers/test_paths.h"

namespace meshjury::test::factorial_reference_tests {

using namespace statistics::factorial;

/// Reads the columns observer, stimulus, content, score and two factors. Labels are indexed by first appearance.
static CellTable read_cell_table(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::string line;
  REQUIRE(std::getline(file, line).good());
  FactorialStudy study;
  study.design.factor_levels.resize(2);
  std::array<std::map<std::string, std::uint32_t>, 6> indices;
  while (std::getline(file, line)) {
    std::istringstream stream(line);
    std::array<std::string, 6> fields;
    for (std::string& field : fields) std::getline(stream, field, ',');
    const auto get_index = [&](std::size_t column) {
      return indices[column].emplace(fields[column], indices[column].size()).first->second;
    };
    study.votes.push_back({get_index(0), get_index(1), std::stod(fields[3])});
    if (get_index(1) < study.design.contents.size()) continue;
    study.design.contents.push_back(get_index(2));
    for (std::size_t factor = 0; factor < 2; ++factor)
      study.design.factor_levels[factor].push_back(get_index(4 + factor));
  }
  return study.build_table();
}

static nlohmann::json read_expected(const std::string& name) {
  return nlohmann::json::parse(std::ifstream(get_reference_data_path("factorial/expected/" + name + ".json")));
}

static void check_relative(double actual, const nlohmann::json& expected, double tolerance = 0.01) {
  CHECK(std::abs(actual / expected.get<double>() - 1) < tolerance);
}

static void check_estimate(const LinearEstimate& estimate, const nlohmann::json& expected, const char* value_key) {
  CHECK(std::abs(estimate.value - expected.at(value_key).get<double>()) < 1e-3);
  check_relative(estimate.se, expected.at("SE"));
  check_relative(estimate.df, expected.at("df"));
}

TEST_CASE("factorial: the mixed model matches R on real votes" * doctest::skip(!has_reference_data())) {
  for (const std::string name : {"complete", "unbalanced"}) {
    CAPTURE(name);
    const nlohmann::json expected = read_expected(name);
    const auto model = fit_mixed_model(read_cell_table(get_reference_data_path("factorial/data/" + name + ".csv")));
    REQUIRE(model.has_value());
    check_relative(model->observer.variance, expected.at("variances").at("observer"));
    check_relative(model->content.variance, expected.at("variances").at("content"));
    check_relative(model->stimulus.variance, expected.at("variances").at("stimulus"));
    check_relative(model->residual_variance, expected.at("variances").at("residual"));
    for (std::size_t i = 0; i < 3; ++i) {
      const FTest& test = model->effects.at(i).test;
      check_relative(test.f, expected.at("effects").at(i).at("f"));
      check_relative(test.df1, expected.at("effects").at(i).at("df1"));
      check_relative(test.df2, expected.at("effects").at(i).at("df2"));
      check_estimate(model->marginal_means[0].means.at(i).mean, expected.at("codec_means").at(i), "emmean");
      check_estimate(model->contrasts.at(i).difference, expected.at("codec_differences").at(i), "estimate");
      check_relative(model->contrasts[i].p_holm, expected.at("codec_differences").at(i).at("p.value"));
    }
  }
}

TEST_CASE("factorial: the repeated-measures ANOVA matches afex on real votes" * doctest::skip(!has_reference_data())) {
  const nlohmann::json expected = read_expected("complete").at("repeated_measures");
  const auto effects =
      run_repeated_measures_anova(read_cell_table(get_reference_data_path("factorial/data/complete.csv")));
  REQUIRE(effects.has_value());
  REQUIRE(effects->size() == expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const FTest& test = (*effects)[i].test;
    check_relative(test.f, expected[i].at("F"), 1e-6);
    check_relative(test.df1, expected[i].at("num Df"), 1e-6);
    check_relative(test.df2, expected[i].at("den Df"), 1e-6);
    check_relative(test.p, expected[i].at("Pr(>F)"), 1e-6);
    check_relative(test.partial_eta_squared, expected[i].at("pes"), 1e-6);
  }
}

TEST_CASE("factorial: a codec that exists only for easy contents does not win" * doctest::skip(!has_reference_data())) {
  const CellTable table =
      read_cell_table(get_reference_data_path("cases/29-false-winner-in-unbalanced-design/votes.csv"));
  CHECK(table.factors[0].is_unbalanced_over_contents);
  const auto model = fit_mixed_model(table);
  REQUIRE(model.has_value());
  CHECK(model->effects[0].test.p > 0.05);
  CHECK(decide_headline(table, *model).factors[0].verdict == Verdict::no_difference);
  CHECK(!run_repeated_measures_anova(table).has_value());
}

}  // namespace meshjury::test::factorial_reference_tests
