#include <array>
#include <cstddef>
#include <format>
#include <string>

#include "tests/helpers/json_checks.h"
#include "tests/src/cli/data/small_study.h"

using namespace meshjury;
using namespace meshjury::test;

TEST_CASE("observers: an exclusion applies to the database, its export and its report") {
  const SmallStudy study("acr", 6);
  const Json expected = study.run_json({"analyze", "study.db", "--no-meshes", "--exclude", "sim1-02"});
  CHECK(expected["observers"].size() == 5);
  check_contains(study.run_command({"analyze", "study.db", "--exclude", "sim1-2"}).stderr_text, "Did you mean");
  CHECK(study.run_json({"exclude", "study.db", "--observer", "sim1-02", "--reason", "phoned SIM1-03"})["excluded"] ==
        true);
  REQUIRE(study.run_command({"export", "study.db", "-o", "votes.csv"}).exit_status == 0);
  for (const char* input : {"study.db", "votes.csv"}) {
    const Json result = study.run_json({"analyze", input, "--no-meshes", "-o", "report"});
    CHECK(result["stimuli"] == expected["stimuli"]);
    find_matching_element(result["excluded"], {{"observer", "sim1-02"}, {"reason", "phoned SIM1-03"}});
    const std::string page = study.directory.read_contents("report/report.html");
    check_contains(page, "phoned [observer]");
    CHECK_FALSE(page.contains("sim1-0"));
  }
  CHECK_FALSE(study.run_command({"export", "study.db", "--anonymous"}).stdout_text.contains("phoned"));
  CHECK(study.run_json({"status", "study.db"})["stimuli"][0]["observers"] == 5);
}

TEST_CASE("observers: an exclusion survives merge, its revocation too, and forget removes it") {
  const SmallStudy study("acr", 4);
  REQUIRE(study.run_command({"exclude", "study.db", "--observer", "sim1-02", "--reason", "SECRET"}).exit_status == 0);
  REQUIRE(study.run_command({"merge", "study.db", "-o", "old.db"}).exit_status == 0);
  CHECK(study.run_json({"status", "old.db"})["excluded"].size() == 1);
  REQUIRE(study.run_command({"exclude", "study.db", "--observer", "sim1-02", "--undo"}).exit_status == 0);
  REQUIRE(study.run_command({"merge", "study.db", "old.db", "-o", "ab.db"}).exit_status == 0);
  REQUIRE(study.run_command({"merge", "old.db", "study.db", "-o", "ba.db"}).exit_status == 0);
  for (const char* file : {"ab.db", "ba.db"}) CHECK(study.run_json({"status", file})["excluded"].empty());
  REQUIRE(study.run_command({"forget", "old.db", "--observer", "sim1-02"}).exit_status == 0);
  CHECK_FALSE(study.directory.read_contents("old.db").contains("SECRET"));
}

TEST_CASE("observers: failed eyesight answers are raised, and simulated answers vary") {
  const SmallStudy study("acr", 12, R"({"session": {"questionnaire": ["age", "acuity"]}})");
  study.execute_sql("UPDATE questionnaire SET value = '6/12' WHERE field = 'acuity' AND observer = 'sim1-03'");
  const Json result = study.run_json({"analyze", "study.db", "--no-meshes", "--group-by", "age", "-o", "report"});
  REQUIRE(result["eyesight_failures"].size() == 1);
  CHECK(result["eyesight_failures"][0]["observer"] == "sim1-03");
  CHECK(study.run_json({"status", "study.db"})["eyesight_failures"] == result["eyesight_failures"]);
  CHECK(result["observer_groups"]["groups"].size() == 2);
  const std::string page = study.directory.read_contents("report/report.html");
  check_contains(page, "did not pass an eyesight test");
  CHECK_FALSE(page.contains("acuity: 6/12"));
}

// The expected values are from R: t.test() of the row means, and cor() of the column means over combn(7, 4).
TEST_CASE("observers: the comparison of groups agrees with R") {
  const std::array rows{"1235", "2245", "1334", "1244", "3524", "4535", "2434"};
  std::string csv = "observer,stimulus,score,expertise\n";
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < 4; ++j)
      csv += std::format("o{},s{},{},{}\n", i, j, rows[i][j], i < 4 ? "expert" : "naive");
  }
  const TemporaryDirectory directory;
  directory.create_file("votes.csv", csv);
  const Json pair = run_meshjury_json({"analyze", "votes.csv", "--screening", "none", "--group-by", "expertise"},
                                      {directory.get_path()})["observer_groups"]["pairs"][0];
  check_close(pair["df"], 2.6983321, 1e-6);
  check_close(pair["p"], 0.1026709, 1e-6);
  check_close(pair["ci95_low"], -1.8960055874, 1e-6);
  check_close(pair["pearson"], 0.21903834231, 1e-6);
  check_close(pair["order_p"], 1.0 / 35, 1e-9);
}
