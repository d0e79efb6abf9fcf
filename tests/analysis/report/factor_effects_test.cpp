#include <cmath>
#include <filesystem>
#include <format>
#include <fstream>
#include <string>

#include <nlohmann/json.hpp>

#include "analysis/report/output/output.h"
#include "analysis/report/sections/results_page.h"
#include "core/random.h"
#include "tests/analysis/results/helpers.h"
#include "tests/helpers/test_paths.h"

namespace meshjury::test::factor_effects_tests {

static results::Analysis analyze_votes_file(const std::filesystem::path& path) {
  return analyze_table(tables::read_table(path, option_context), {.screening = "none"});
}

/// Returns votes in which each codec has its own settings, and codec b is one unit above codec a.
static std::string make_nested_votes_csv(int content_count) {
  Random random(5);
  std::string csv = "observer,stimulus,content,score,factor_codec,factor_setting\n";
  for (int observer = 0; observer < 10; ++observer) {
    for (int content = 0; content < content_count; ++content) {
      for (int setting = 0; setting < 4; ++setting) {
        const int codec = setting / 2;
        csv += std::format("o{0},c{1}_{2},c{1},{3:.2f},{4},s{2}\n", observer, content, setting,
                           2 + codec + random.draw_uniform(-1, 1), "ab"[codec]);
      }
    }
  }
  return csv;
}

TEST_CASE("factor effects: a codec that exists only for easy contents does not win") {
  const results::Analysis analysis =
      analyze_votes_file(get_source_path("tests/cases/29-false-winner-in-unbalanced-design/votes.csv"));
  const report::Page page = report::make_results_page(analysis);
  check_contains(page.findings[0].answer, "For codec, no significant difference between new and old.");
  check_contains(page.findings[0].details[0], "unbalanced in codec: new was rated on only");
  check_contains(page.methods_text, "linear mixed model score ~ codec * level");

  const results::Grouping& codecs = require_grouping(analysis, "codec");
  CHECK(codecs.basis == results::Grouping::Basis::shared_subset);
  CHECK_FALSE(codecs.differences[0].is_significant());
  for (const results::Group& group : codecs.groups) {
    for (const std::size_t member : group.members) CHECK(analysis.stimuli[member].content.starts_with("easy"));
  }
  check_contains(report::format_as_text(analysis, {option_context}), "The levels of codec differ in their contents");
}

TEST_CASE("factor effects: levels that share no setting are neither compared nor tested") {
  for (const int content_count : {1, 5}) {
    CAPTURE(content_count);
    const results::Analysis analysis = analyze_text(make_nested_votes_csv(content_count), {.screening = "none"});
    const report::Page page = report::make_results_page(analysis);
    check_contains(page.findings[0].answer, "For codec, no comparison is possible");
    CHECK(page.findings[0].answer.contains("but not to other contents") == (content_count == 1));
    CHECK(require_grouping(analysis, "codec").basis == results::Grouping::Basis::unmatched);
    CHECK_FALSE(require_grouping(analysis, "codec").was_tested());
    CHECK(require_grouping(analysis, "condition").was_tested());
    check_contains(report::format_as_json(analysis), "setting is nested in codec");
  }
}

TEST_CASE("factor effects: the JSON matches lmerTest, emmeans and afex" * doctest::skip(!has_reference_data())) {
  const auto check_ratio = [](double actual, double expected, double tolerance) {
    CHECK(std::abs(actual / expected - 1) < tolerance);
  };
  for (const std::string name : {"complete", "unbalanced"}) {
    CAPTURE(name);
    const auto expected =
        nlohmann::json::parse(std::ifstream(get_reference_data_path(std::format("factorial/expected/{}.json", name))));
    const auto actual = nlohmann::json::parse(report::format_as_json(
        analyze_votes_file(get_reference_data_path(std::format("factorial/data/{}.csv", name)))));
    const nlohmann::json& model = actual.at("mixed_model");
    for (const char* key : {"observer", "content", "stimulus", "residual"})
      check_ratio(model.at("variances").at(key), expected.at("variances").at(key), 0.01);
    for (std::size_t i = 0; i < 3; ++i) {
      CHECK(model.at("effects").at(i).at("term") == expected.at("effects").at(i).at("term"));
      for (const char* key : {"f", "df1", "df2"})
        check_ratio(model.at("effects").at(i).at(key), expected.at("effects").at(i).at(key), 0.01);
      check_ratio(model.at("marginal_means").at(i).at("mean"), expected.at("codec_means").at(i).at("emmean"), 2e-4);
      check_ratio(model.at("contrasts").at(i).at("difference"), expected.at("codec_differences").at(i).at("estimate"),
                  0.003);
    }
    REQUIRE(actual.at("repeated_measures").size() == (name == "complete" ? 3 : 0));
    for (std::size_t i = 0; i < actual.at("repeated_measures").size(); ++i)
      check_ratio(actual.at("repeated_measures").at(i).at("f"), expected.at("repeated_measures").at(i).at("F"), 1e-6);
  }
}

}  // namespace meshjury::test::factor_effects_tests
