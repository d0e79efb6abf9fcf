#include <algorithm>
#include <map>

#include "core/json.h"
#include "experiment/methods/registry.h"
#include "experiment/model/method.h"
#include "tests/helpers/checks.h"
#include "tests/helpers/process.h"

using namespace meshjury;
using namespace meshjury::test;

TEST_CASE("each method's kind of analysis matches its database view") {
  using enum meshjury::statistics::AnalysisKind;
  const std::map<std::string_view, statistics::AnalysisKind> kind_by_view{
      {"votes", ratings},       {"traces", traces},     {"namings", naming},
      {"comparisons", choices}, {"rankings", rankings}, {"thresholds", thresholds}};
  for (const experiment::Method* method : experiment::get_all_methods()) {
    CHECK((method->traits.kind == kind_by_view.at(method->view)));
  }
}

TEST_CASE("analyze prints the fixed names, with null for what is undefined") {
  const TemporaryDirectory directory;
  const fs::path votes =
      directory.create_file("votes.csv", "Subject;Stimulus;Content;Score\n007;a;cat;4,5\nx;a;cat;3,5\nx;b;cat;2\n");
  const Json result = run_meshjury_json({"analyze", votes, "--direction", "lower"});
  CHECK(result["higher_is_better"] == false);
  const Json& first = result["stimuli"][0];
  CHECK(first["stimulus"] == "a");
  CHECK(first["content"] == "cat");
  CHECK(first["n"] == 2);
  CHECK(first["score"] == 4);
  CHECK(first["ci95_student"].get<double>() == doctest::Approx(12.7062047 / 2));
  CHECK(first["ci95_low"] == 1);
  CHECK(result["stimuli"][1]["ci95_high"].is_null());
  CHECK(result["observers"][0]["observer"] == "007");
  CHECK(result["observers"][0]["rejected"] == false);
}

TEST_CASE("analyze detects choices by their columns, and marks simulated ones") {
  const TemporaryDirectory directory;
  const fs::path choices = directory.create_file(
      "choices.csv", "observer,content,a,b,winner,simulated\nu1,c,x,y,x,1\nu2,c,x,y,x,1\nu3,c,y,x,x,1\nu4,c,y,x,y,1\n");
  const Json result = run_meshjury_json({"analyze", choices});
  CHECK(result["simulated"] == true);
  // 75% of the choices make 1 JOD.
  CHECK(result["stimuli"][0]["score"].get<double>() - result["stimuli"][1]["score"].get<double>() ==
        doctest::Approx(1).epsilon(1e-4));
  check_contains(run_meshjury({"analyze", choices}).stdout_text, "SIMULATED");
  check_contains(run_meshjury({"analyze", choices, "--model", "p910"}).stderr_text, "does not apply to choices");
}

TEST_CASE("analyze exits with 2 and names the cell that it cannot read") {
  const TemporaryDirectory directory;
  const ProcessResult outcome =
      run_meshjury({"analyze", directory.create_file("votes.csv", "observer,stimulus,score\nu1,a,good\n")});
  CHECK(outcome.exit_status == 2);
  CHECK(outcome.stdout_text.empty());
  check_contains(outcome.stderr_text, "votes.csv:2, column C");
}
