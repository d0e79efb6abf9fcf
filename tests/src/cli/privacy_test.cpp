#include <algorithm>
#include <format>
#include <map>
#include <string>
#include <vector>

#include "core/random.h"
#include "core/text.h"
#include "tests/helpers/json_checks.h"
#include "tests/src/cli/data/small_study.h"

using namespace meshjury;
using namespace meshjury::test;

namespace {

// Every planted id, answer and directory name contains this.
constexpr std::string_view privacy_marker = "SECRET";

void check_report_lacks(const fs::path& report_directory, const std::vector<std::string>& forbidden_texts) {
  REQUIRE(fs::exists(report_directory / "report.html"));
  for (const auto& entry : fs::recursive_directory_iterator(report_directory)) {
    if (!entry.is_regular_file()) continue;
    const std::string text = entry.path().filename().string() + read_file(entry.path(), 1 << 26);
    for (const std::string& forbidden_text : forbidden_texts) {
      const std::size_t index = text.find(forbidden_text);
      CHECK_MESSAGE(index == std::string::npos, entry.path().string(), ": ",
                    text.substr(std::min(index, text.size()), 80));
    }
  }
}

// Parses the "id=pseudonym" entries of standard error.
std::map<std::string, std::string> parse_pseudonyms(std::string error_text) {
  std::ranges::replace_if(error_text, [](char c) { return c == '\n' || c == ','; }, ' ');
  std::map<std::string, std::string> pseudonyms;
  for (const std::string& word : split_string(error_text, ' ')) {
    if (const std::size_t index = word.find("=anon"); index != std::string::npos) {
      pseudonyms[word.substr(0, index)] = word.substr(index + 1);
    }
  }
  return pseudonyms;
}

// Marks a simulated database as people's, so that the report has its timing and observer sections.
void plant_private_data(const SmallStudy& study) {
  study.execute_sql(R"(
    UPDATE study SET kind = 'people';
    UPDATE observers SET id = printf('SECRET%02d', slot), simulated_from = NULL;
    UPDATE sittings SET started_at = '2031-07-19T04:44:44Z', monitor = 'Lab', width_px = 1920, height_px = 1080,
      width_mm = 0, height_mm = 0, nominal_hz = 60, measured_hz = 642, vsync = 0, gl_driver = 'Mesa';
    UPDATE trials SET answered_at = '2031-07-19T04:44:44Z', typed_name = iif(typed_name IS NULL, NULL, 'SECRET name');
    UPDATE questionnaire SET value = CASE field WHEN 'age' THEN iif(observer = 'SECRET00', 87, 20 + substr(observer, 7))
      WHEN 'color_vision' THEN iif(observer = 'SECRET00', 'Not normal', 'Normal')
      WHEN 'glasses' THEN iif(observer < 'SECRET05', 'Yes', 'No')
      WHEN 'income' THEN 987654 ELSE 'SECRET answer' END)");
}

constexpr const char* questionnaire_settings = R"({"session": {"questionnaire": ["age", "gender", "color_vision",
  "glasses", {"id": "income", "type": "number"}, {"id": "illness", "options": ["SECRET answer", "none"]}]}})";

}  // namespace

TEST_CASE("privacy: no file of a default report has an id, an answer, a time or a path, for each kind of response") {
  for (const std::string method : {"acr-hr", "sscqe", "naming", "forced-choice", "ranking", "threshold"}) {
    CAPTURE(method);
    Json settings = Json::parse(questionnaire_settings);
    if (method == "acr-hr" || method == "forced-choice") settings["session"]["repeat_checks"] = 2;
    const SmallStudy study(method, 8, settings.dump());
    plant_private_data(study);
    study.execute_sql("UPDATE scores SET score = 1 WHERE trial IN (SELECT id FROM trials WHERE observer = 'SECRET03')");
    fs::remove(study.directory / "mesh.obj");  // the warning about it has an absolute path
    REQUIRE(study.run_command({"export", "study.db", "-o", "votes.csv"}).exit_status == 0);
    for (const std::string input : {"study.db", "votes.csv"}) {
      CAPTURE(input);
      const ProcessResult outcome = study.run_command({"analyze", study.directory / input, "-o", "report", "--json"});
      REQUIRE_MESSAGE(outcome.exit_status == 0, outcome.stderr_text);
      check_report_lacks(study.directory / "report",
                         {std::string(privacy_marker), "987654,", " 987654", "illness", "2031-07", "04:44", "642 Hz",
                          "median age", study.directory.get_path().filename().string()});
      check_contains(outcome.stdout_text, "SECRET03");
      const auto pseudonyms = parse_pseudonyms(outcome.stderr_text);
      REQUIRE(pseudonyms.size() == 8);
      if (method != "ranking")
        check_contains(study.directory.read_contents("report/report.html"), pseudonyms.at("SECRET03"));
    }
  }
}

TEST_CASE("privacy: pseudonyms keep each observer's figures, hide the order of ids, and are stable") {
  const TemporaryDirectory directory;
  std::string votes = "observer,stimulus,score\n";
  Random random(5);
  for (int observer = 0; observer < 20; ++observer) {
    for (int stimulus = 0; stimulus < 12; ++stimulus) {
      const std::size_t score = observer == 7 ? 3 : 1 + stimulus / 3 + random.draw_index(2);
      votes += std::format("SECRET{:02},/home/SECRET/meshes/s{}.obj,{}\n", observer, stimulus, score);
    }
  }
  directory.create_file("SECRET dir/votes.csv", votes);
  directory.create_file("SECRET dir/mine.csv", "file,mine\ns0.obj,1\ns4.obj,2\ns8.obj,4\n/data/SECRET x/stray.obj,3\n");
  const auto analyze = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"analyze", "SECRET dir/votes.csv", "--metrics", "SECRET dir/mine.csv"});
    const ProcessResult outcome = run_meshjury(std::move(arguments), {directory.get_path()});
    REQUIRE_MESSAGE(outcome.exit_status == 0, outcome.stderr_text);
    return outcome;
  };
  const auto pseudonyms = parse_pseudonyms(analyze({"-o", "shared"}).stderr_text);
  CHECK(pseudonyms == parse_pseudonyms(analyze({"-o", "shared"}).stderr_text));
  REQUIRE(pseudonyms.size() == 20);
  CHECK_FALSE(std::ranges::is_sorted(pseudonyms, {}, [](const auto& entry) { return entry.second; }));
  check_report_lacks(directory / "shared", {std::string(privacy_marker), "/home"});
  check_contains(directory.read_contents("shared/report.html"),
                 "<p>" + pseudonyms.at("SECRET07") + ": gave the same vote");

  CHECK(parse_pseudonyms(analyze({"-o", "internal", "--observer-ids"}).stderr_text).empty());
  const std::string shared_table = directory.read_contents("shared/tables/observers.csv");
  const std::vector<std::string> internal_rows =
      split_string(trim_whitespace(directory.read_contents("internal/tables/observers.csv")), '\n');
  REQUIRE(internal_rows.size() == 21);
  for (std::size_t i = 1; i < internal_rows.size(); ++i) {
    check_contains(shared_table, pseudonyms.at(internal_rows[i].substr(0, 8)) + internal_rows[i].substr(8) + '\n');
    CHECK(split_string(shared_table, '\n')[i].starts_with(std::format("anon{:02},", i)));
  }
}

TEST_CASE("privacy: notes that quote ids are pseudonymous or withheld, and an incomplete design has no vote map") {
  const TemporaryDirectory directory;
  std::string choices = "observer,a,b,winner\n";
  std::string votes = "observer,stimulus,score\n";
  for (int observer = 0; observer < 8; ++observer) {
    const std::string id = observer == 7 ? "Secret0" : std::format("SECRET{}", observer);
    for (int trial = 0; trial < 24; ++trial) {
      const int a = trial % 4;
      const int b = (a + 1 + trial / 4 % 3) % 4;
      choices += std::format("{},s{},s{},s{}\n", id, a, b, observer == 2 ? a : std::max(a, b));
      const int score = observer == 5 ? 3 : 1 + (trial + observer / 4) % 5;
      if ((trial + observer) % 3 > 0) votes += std::format("{},s{},{}\n", id, trial, score);
    }
  }
  for (const auto& [name, table] : {std::pair{"choices", choices}, {"votes", votes}}) {
    const ProcessResult outcome =
        run_meshjury({"analyze", directory.create_file("table.csv", table), "-o", name}, {directory.get_path()});
    REQUIRE_MESSAGE(outcome.exit_status == 0, outcome.stderr_text);
    check_contains(outcome.stdout_text, "'Secret0'");
    check_report_lacks(directory / name, {std::string(privacy_marker), "Secret"});
  }
  check_contains(directory.read_contents("choices/report.html"), ": chose the same side in every trial");
  check_contains(directory.read_contents("votes/report.html"), "same vote to every stimulus: anon");
  CHECK_FALSE(fs::exists(directory / "votes/figures/votes.svg"));
}

TEST_CASE("privacy: the methods give quartiles and large groups only, and no measured rate without vsync") {
  const SmallStudy study("dsis", 13, questionnaire_settings);
  plant_private_data(study);
  REQUIRE(study.run_command({"analyze", "study.db", "-o", "report", "--no-meshes"}).exit_status == 0);
  const std::string methods = study.directory.read_contents("report/methods.txt");
  // The ages are 21 to 32 and 87, so the 4th, 7th and 10th are 24, 27 and 30.
  check_contains(methods, "median age was 27 years (interquartile range 24 to 30)");
  check_contains(methods, "5 reported wearing glasses");
  check_contains(methods, "nominally 60 Hz, without vertical synchronisation");
  check_contains(methods, "unlimited voting time (recommended: at most 10 s)");
  check_contains(methods, "fewer than the 24 that ITU-T P.913 (01/2014)");
  for (const char* text : {"87", "642", "normal colour vision", "income", "session.", "timing.", "standard"}) {
    CHECK_MESSAGE(!methods.contains(text), std::string(text));
  }

  study.execute_sql("UPDATE sittings SET vsync = 1, measured_hz = 59.9");
  REQUIRE(study.run_command({"analyze", "study.db", "-o", "report", "--no-meshes", "--observer-ids"}).exit_status == 0);
  check_contains(study.directory.read_contents("report/methods.txt"), "60 Hz as measured");
  check_contains(study.directory.read_contents("report/tables/timing.csv"), "SECRET03,Lab,60,59.9");
}

TEST_CASE("privacy: metrics and compare write relative paths") {
  const SmallStudy study("acr", 2);
  fs::copy_file(study.directory / "mesh.obj", study.directory / "copy.obj");
  const std::string directory_name = study.directory.get_path().filename().string();
  const std::vector<std::vector<std::string>> inputs{{study.directory / "study.json"},
                                                     {study.directory / "study.db"},
                                                     {study.directory / "mesh.obj", study.directory / "copy.obj"}};
  for (const std::vector<std::string>& input : inputs) {
    for (const char* format : {"--csv", "--json"}) {
      std::vector<std::string> arguments{"metrics", "--metric", "rms", "--no-cache", format};
      arguments.append_range(input);
      const ProcessResult outcome = run_meshjury(arguments, {"/"});
      check_contains(outcome.stdout_text, "mesh.obj");
      CHECK_MESSAGE(!outcome.stdout_text.contains(directory_name), outcome.stdout_text);
    }
  }
  REQUIRE(study.run_command({"compare", study.directory / "study.json", "--metric", "rms", "-o", "comparison"})
              .exit_status == 0);
  check_report_lacks(study.directory / "comparison", {directory_name});
}
