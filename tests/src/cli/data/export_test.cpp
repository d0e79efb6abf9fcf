#include <set>

#include "core/text.h"
#include "tests/helpers/json_checks.h"
#include "tests/src/cli/data/small_study.h"

using namespace meshjury;
using namespace meshjury::test;

namespace {

constexpr const char* special_character_settings =
    R"json({"title": "\"\"\"; import os #", "scale": {"low": 0, "high": 100}, "contents": [
  {"id": "=1+1", "reference": "mesh.obj", "stimuli": [
    {"id": "<script>", "file": "mesh.obj", "factors": {"level": 0.5}}, {"id": "a_b & 50%", "file": "mesh.obj"},
    {"id": "say \"no\",\nthen; go", "file": "mesh.obj"}]},
  {"id": "椅子", "reference": "mesh.obj", "stimuli": [
    {"id": "O'Brien", "file": "mesh.obj"}, {"id": "007", "file": "mesh.obj"}, {"id": "@SUM(A1)", "file": "mesh.obj"}]}]})json";

// Python's csv module is the independent reader.
Json read_csv_rows(const fs::path& file, const char* delimiter) {
  constexpr const char* script = R"(
import csv, json, sys
file = open(sys.argv[1], newline='', encoding='utf-8-sig')
print(json.dumps(list(csv.DictReader(file, delimiter=sys.argv[2], strict=True)))))";
  Process python({"python3", "-c", script, file, delimiter});
  const ProcessResult outcome = python.wait_for_exit();
  REQUIRE_MESSAGE(outcome.exit_status == 0, outcome.stderr_text);
  return Json::parse(outcome.stdout_text);
}

std::set<std::string> collect_values(const Json& rows, const char* key) {
  std::set<std::string> values;
  for (const Json& row : rows) values.insert(row.at(key).get<std::string>());
  return values;
}

}  // namespace

TEST_CASE("what export writes gives analyze the same result as the database, for every method") {
  for (const std::string method : {"acr", "acr-hr", "dscqs", "dsis", "samviq", "comparison", "sdsce", "sdsce-mark",
                                   "sscqe", "forced-choice", "ranking", "naming", "threshold"}) {
    CAPTURE(method);
    const SmallStudy study(method, 8, method == "acr" ? R"({"scale": {"low": 0, "high": 6}})" : "{}");
    const Json expected = study.run_json({"analyze", "study.db", "--no-meshes"});
    for (const char* format : {"csv", "excel-de"}) {
      REQUIRE(study.run_command({"export", "study.db", "--format", format, "-o", "votes.csv"}).exit_status == 0);
      const Json result = study.run_json({"analyze", "votes.csv"});
      CHECK_MESSAGE((result == expected), Json::diff(expected, result).dump().substr(0, 400));
    }
    REQUIRE(study.run_command({"export", "study.db", "--anonymous", "-o", "votes.csv"}).exit_status == 0);
    const Json anonymous = study.run_json({"analyze", "votes.csv"});
    CHECK(anonymous["simulated"] == true);
    for (const Json& stimulus : expected["stimuli"]) {
      const Json& score = find_matching_element(anonymous["stimuli"], {{"stimulus", stimulus["stimulus"]}})["score"];
      CHECK(score.is_null() == stimulus["score"].is_null());
      if (!score.is_null()) check_close(score, stimulus["score"], 1e-5);
    }
  }
}

TEST_CASE("ids stay text in every export") {
  const SmallStudy study("acr", 2, special_character_settings);
  study.execute_sql("UPDATE observers SET id = iif(slot = 0, '007', '-2+3'); UPDATE scores SET score = 12.5");
  const std::set<std::string> ids{"<script>", "a_b & 50%", "say \"no\",\nthen; go", "O'Brien", "007", "@SUM(A1)"};
  for (const std::string format : {"csv", "excel", "excel-de"}) {
    REQUIRE(study.run_command({"export", "study.db", "--format", format, "-o", format + ".csv"}).exit_status == 0);
    CHECK(study.directory.read_contents(format + ".csv").starts_with("\xEF\xBB\xBF") == (format != "csv"));
    CHECK(collect_values(study.run_json({"analyze", format + ".csv"})["stimuli"], "stimulus") == ids);
  }
  const Json plain = read_csv_rows(study.directory / "csv.csv", ",");
  find_matching_element(plain, {{"observer", "=\"-2+3\""}, {"stimulus", "=\"@SUM(A1)\""}});
  find_matching_element(plain, {{"stimulus", "say \"no\",\nthen; go"}});
  find_matching_element(
      plain, {{"observer", "007"}, {"content", "=\"=1+1\""}, {"score", "12.5"}, {"method", "acr"}, {"simulated", "1"}});

  const Json german = read_csv_rows(study.directory / "excel-de.csv", ";");
  find_matching_element(
      german, {{"observer", "=\"-2+3\""}, {"content", "=\"=1+1\""}, {"score", "12,5"}, {"factor_level", "0,5"}});
  find_matching_element(german, {{"observer", "=\"007\""}, {"content", "椅子"}, {"stimulus", "=\"@SUM(A1)\""}});
  CHECK(study.run_command({"export", "study.db"}).stdout_text == study.directory.read_contents("csv.csv"));

  const Json dataset = Json::parse(study.run_command({"export", "study.db", "--format", "sureal"}).stdout_text);
  CHECK(collect_values(dataset["dis_videos"], "path") == ids);
  CHECK(dataset["dis_videos"][0]["os"] == Json::parse(R"({"-2+3": 12.5, "007": 12.5})"));
}

TEST_CASE("sureal gets each comparison once, under the winner, and no id becomes code") {
  Json settings = Json::parse(special_character_settings);
  settings.erase("scale");
  settings["session"]["repetitions"] = 2;
  const SmallStudy study("forced-choice", 2, settings.dump());
  check_contains(study.run_command({"export", "study.db", "-o", "pairs.json"}).stderr_text, ".py");
  REQUIRE(study.run_command({"export", "study.db", "-o", "pairs.py"}).exit_status == 0);
  Process python({"python3", "-B", "-c", R"(
import pairs, sqlite3
ours = [(v['path'], pairs.dis_videos[loser]['path']) for v in pairs.dis_videos for _, loser in v['os']]
stored = sqlite3.connect('study.db').execute('SELECT winner, iif(winner = a, b, a) FROM comparisons')
print(len(ours), sorted(ours) == sorted(stored), pairs.dataset_name))"},
                 {study.directory.get_path()});
  CHECK(python.wait_for_exit().stdout_text == "48 True \"\"\"; import os #\n");
}

TEST_CASE("the anonymous export has no observer id, no free text and no trial order") {
  const SmallStudy naming("naming", 3);
  naming.execute_sql("UPDATE trials SET typed_name = 'I am sim1-01'");
  const std::string text = naming.run_command({"export", "study.db", "--anonymous"}).stdout_text;
  check_contains(text, "\nanon3,");
  CHECK(text.find("sim1") == std::string::npos);
  CHECK(naming.run_command({"export", "study.db", "--anonymous", "--table", "observers"}).exit_status == 2);

  const SmallStudy choices("forced-choice", 2);
  REQUIRE(choices.run_command({"export", "study.db", "--anonymous", "-o", "public.csv"}).exit_status == 0);
  const Json rows = read_csv_rows(choices.directory / "public.csv", ",");
  REQUIRE(rows.size() == 24);
  for (std::size_t i = 0; i < 12; ++i) {
    for (const char* column : {"a", "b", "a_factor_amplitude"}) CHECK(rows[i][column] == rows[i + 12][column]);
  }
}

TEST_CASE("export writes the observers, stimuli and trials too") {
  const SmallStudy study("dsis", 2, R"({"session": {"questionnaire": ["age"], "dummy_trials": 2}})");
  study.execute_sql("UPDATE questionnaire SET value = '31'");
  const auto export_table = [&](const char* name) {
    CHECK(study.run_command({"export", "study.db", "--table", name, "--format", "excel", "-o", "table.csv"})
              .exit_status == 0);
    return read_csv_rows(study.directory / "table.csv", ",");
  };
  find_matching_element(export_table("observers"),
                        {{"observer", "sim1-02"}, {"answered_trials", "8"}, {"answer_age", "31"}, {"simulated", "1"}});
  find_matching_element(export_table("stimuli"),
                        {{"stimulus", "dog-noise-0.004"}, {"file", "mesh.obj"}, {"factor_amplitude", "0.004"}});
  const Json trials = export_table("trials");
  CHECK(trials.size() == 16);
  find_matching_element(trials, {{"role", "scored"}, {"stimuli", "cat | cat-noise-0.001"}});
}

TEST_CASE("export overwrites no file of the study, and leaves no partial file on a full disk") {
  const SmallStudy study("dsis", 4);
  for (const char* output : {"study.db", "study.json", "mesh.obj", "votes.xlsx", "."}) {
    CHECK_MESSAGE(study.run_command({"export", "study.db", "-o", output}).exit_status == 2, std::string(output));
  }
  CHECK(run_meshjury({"export", "study.db", "-o", "votes.csv"},
                     {.working_directory = study.directory.get_path(), .max_file_bytes = 500})
            .exit_status == 1);
  CHECK(!fs::exists(study.directory / "votes.csv"));
}
