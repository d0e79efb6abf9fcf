#include <format>

#include "tests/helpers/checks.h"
#include "tests/helpers/json_checks.h"
#include "tests/helpers/process.h"
#include "tests/helpers/test_paths.h"

using namespace meshjury;
using namespace meshjury::test;

namespace {

class TableCase {
 public:
  explicit TableCase(const fs::path& directory) : options_{get_source_path("tests/cases") / directory} {}

  [[nodiscard]] Json run_json(std::vector<std::string> arguments) const {
    return run_meshjury_json(std::move(arguments), options_);
  }
  [[nodiscard]] std::string run_text(std::vector<std::string> arguments) const {
    return run_meshjury(std::move(arguments), options_).stdout_text;
  }

  void check_error(std::vector<std::string> arguments, std::initializer_list<std::string_view> expected_parts) const {
    const ProcessResult outcome = run_meshjury(std::move(arguments), options_);
    CHECK(outcome.exit_status == 2);
    for (const std::string_view part : expected_parts) check_contains(outcome.stderr_text, part);
  }

 private:
  ProcessOptions options_;
};

double get_case_score(const Json& result, const std::string& stimulus) {
  return find_matching_element(result["stimuli"], {{"stimulus", stimulus}})["score"].get<double>();
}

}  // namespace

TEST_CASE("table case 01: a code for a missing vote is named, and can be declared") {
  const TableCase files("01-missing-vote-code");
  files.check_error({"analyze", "votes.csv"}, {"votes.csv:2, column B ('p1')", "--missing=-1"});
  files.check_error({"analyze", "votes.csv", "--scale", "0,100"}, {"--missing=-1"});
  const Json result = files.run_json({"analyze", "votes.csv", "--missing", "-1,-99"});
  CHECK(get_case_score(result, "jug_high") == 77.25);
  CHECK(result["stimuli"][2]["n"] == 4);
  CHECK(get_case_score(files.run_json({"analyze", "votes.csv", "--scale=-1,100"}), "jug_high") == 38.125);
}

TEST_CASE("table case 02: several questions are not repetitions") {
  const TableCase files("02-several-questions-averaged");
  files.check_error({"analyze", "votes.csv"}, {"'rating_type'", "--where rating_type=acr"});
  CHECK(get_case_score(files.run_json({"analyze", "votes.csv", "--where", "rating_type=acr"}), "jug_low") == 2);
}

TEST_CASE("table case 03: a matrix of wins is scaled as choices") {
  const Json result = TableCase("03-win-matrix-as-ratings").run_json({"analyze", "wins.csv"});
  std::string trials = "a,b,winner\n";
  const std::vector<std::string> ids = {"full", "half", "quarter", "tenth"};
  const std::vector<int> wins = {0, 8, 10, 11, 4, 0, 8, 10, 2, 4, 0, 9, 1, 2, 3, 0};
  for (std::size_t i = 0; i < wins.size(); ++i) {
    for (int k = 0; k < wins[i]; ++k) trials += std::format("{0},{1},{0}\n", ids[i / 4], ids[i % 4]);
  }
  const TemporaryDirectory directory;
  const Json expected = run_meshjury_json({"analyze", directory.create_file("trials.csv", trials)});
  for (const std::string& id : ids) CHECK(get_case_score(result, id) == doctest::Approx(get_case_score(expected, id)));
  CHECK(result["side_bias"]["p"].is_null());
}

TEST_CASE("table case 09: interval columns give RMSE* and are not metrics") {
  const Json result = TableCase("09-interval-columns-as-metrics").run_json({"correlate", "scores.csv"});
  REQUIRE(result["metrics"].size() == 1);
  CHECK(result["metrics"][0]["metric"] == "my_metric");
  check_close(result["metrics"][0]["pearson"], -0.824, 1e-3);
  CHECK(result["metrics"][0]["fits"]["cubic"]["rmse_star"].is_number());
  CHECK(result["metrics"][0]["fits"]["cubic"]["outlier_ratio"].is_number());
}

TEST_CASE("table case 16: several columns identify a stimulus") {
  const TableCase files("16-stimulus-in-several-columns");
  const std::string roles = "a=kind_A,a=level_A,b=kind_B,b=level_B";
  files.check_error({"analyze", "pairs.csv"}, {"'a' and 'b'", roles});
  files.check_error({"analyze", "pairs.csv", "--columns", "a=kind_A,b=kind_B"}, {"level_A"});
  const Json result = files.run_json({"analyze", "pairs.csv", "--columns", roles});
  CHECK(result["stimuli"].size() == 4);
  CHECK(result["stimuli"][0]["stimulus"] == "blur / 1");
}

TEST_CASE("table case 17: winner and loser columns have no sides") {
  const TableCase files("17-winner-and-loser-columns");
  const Json result = files.run_json({"analyze", "choices.csv"});
  CHECK(get_case_score(result, "fine") == doctest::Approx(0.5).epsilon(1e-4));
  CHECK(get_case_score(result, "coarse") == doctest::Approx(-0.5).epsilon(1e-4));
  CHECK(result["side_bias"]["p"].is_null());
  CHECK_FALSE(files.run_text({"analyze", "choices.csv"}).contains("Side bias"));
}

TEST_CASE("table case 18: rows that are not trials are skipped and counted") {
  const Json result = TableCase("18-rows-that-are-not-trials")
                          .run_json({"analyze", "log.csv", "--columns", "stimulus=mesh,score=slider.response"});
  CHECK(result["responses"] == 48);
  CHECK(get_case_score(result, "jug_low") == 1.75);
  check_contains(result.dump(), "neither stimulus nor response: 8 rows");
}

TEST_CASE("table case 19: JSON votes get a message about JSON") {
  TableCase("19-json-votes-message")
      .check_error({"analyze", "votes.json"}, {"JSON is not read", "observer, stimulus and score"});
}

TEST_CASE("table case 20: the only column of distinct texts identifies the scores") {
  const Json result = TableCase("20-score-table-id-column").run_json({"correlate", "scores.csv", "mine.csv"});
  CHECK(result["metrics"][0]["n"] == 14);
  check_close(result["metrics"][0]["pearson"], -0.824, 1e-3);
}

TEST_CASE("table case 21: several files are one table") {
  const TableCase files("21-one-file-per-observer");
  const Json result = files.run_json({"analyze", "part1.csv", "part2.csv", "part3.csv"});
  CHECK(result["responses"] == 18);
  CHECK(result["observers"].size() == 3);
  CHECK(get_case_score(result, "jug_low") == doctest::Approx(4.0 / 3));
  files.check_error({"analyze", "part1.csv", "./part1.csv"}, {"given twice"});
}

TEST_CASE("table cases 26-28: a summary, a metric and a survey question are not votes") {
  CHECK(TableCase("26-summary-column-as-observer").run_json({"analyze", "votes.csv"})["observers"].size() == 6);
  const TableCase metric("27-metric-column-as-observer");
  metric.check_error({"analyze", "votes.csv"}, {"--ignore geo_psnr", "--keep geo_psnr"});
  CHECK(metric.run_json({"analyze", "votes.csv", "--ignore", "geo_psnr"})["observers"].size() == 6);
  CHECK(metric.run_json({"analyze", "votes.csv", "--keep", "geo_psnr"})["observers"].size() == 7);
  const TableCase survey("28-survey-question-as-stimulus");
  survey.check_error({"analyze", "votes.csv"}, {"--ignore \"How old are you?\""});
  CHECK(survey.run_json({"analyze", "votes.csv", "--ignore", "How old are you?"})["stimuli"].size() == 6);
}

TEST_CASE("table case 32: a date cell is no number, and a run of one space is text") {
  const TableCase files("32-xlsx-cells");
  files.check_error({"correlate", "date_metric.xlsx"}, {"date_metric.xlsx:8, column C", "'2024-05-03' is a date"});
  CHECK(files.run_json({"analyze", "space.xlsx"})["stimuli"].size() == 3);
}
