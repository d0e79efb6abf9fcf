#include <format>
#include <map>

#include "core/text.h"
#include "tests/helpers/json_checks.h"
#include "tests/helpers/process.h"

namespace meshjury::test {
namespace {

class NoisyCubes {
 public:
  explicit NoisyCubes(const std::string& session = "{}") {
    protocol =
        directory.create_file("é 1/study.json", R"({"version": 1, "method": "dsis", "session": )" + session + R"(,
      "contents": [{"reference": "shape:cube", "stimuli": [
        {"id": "low", "distort": {"type": "noise", "amplitude": 0.001}},
        {"id": "high", "distort": {"type": "noise", "amplitude": 0.01}}]}]})");
  }

  [[nodiscard]] double get_score(const std::string& stimulus) const {
    const Json results = run_meshjury_json({"analyze", database});
    return find_matching_element(results["stimuli"], {{"stimulus", stimulus}})["score"];
  }

  [[nodiscard]] ProcessResult simulate_with_truth(const std::string& table) const {
    return run_meshjury({"simulate", protocol, "--truth", directory.create_file("truth.csv", table), "--bias", "0"});
  }

  TemporaryDirectory directory;
  std::string protocol;
  std::string database = directory / "é 1/study.simulated.sqlite";
};

}  // namespace

TEST_CASE_FIXTURE(NoisyCubes, "without a truth, simulated votes follow the geometry, in a separate database") {
  CHECK(run_meshjury_json({"simulate", protocol, "--observers", "12"})["added"] == 12);
  CHECK(get_score("low") > get_score("high") + 1);
  CHECK(run_meshjury_json({"analyze", database})["simulated"] == true);
  CHECK(run_meshjury_json({"simulate", protocol, "--observers", "12"})["added"] == 0);
  CHECK(run_meshjury_json({"simulate", protocol, "--observers", "3", "--seed", "2"})["observers"] == 15);
}

TEST_CASE_FIXTURE(NoisyCubes, "simulated votes follow a given truth") {
  REQUIRE(simulate_with_truth("Stimulus;Score\r\nlow;2,0\r\nhigh;4,0\r\n").exit_status == 0);
  CHECK(std::abs(get_score("low") - 2) < 0.45);
  CHECK(std::abs(get_score("high") - 4) < 0.45);
}

TEST_CASE_FIXTURE(NoisyCubes,
                  "a truth with a missing score, an unknown stimulus or two scores for one stimulus is rejected") {
  const std::map<std::string, std::string> expected_errors{{"low,2\n", "no score for high"},
                                                           {"low,2\nhihg,3\n", "Did you mean 'high'?"},
                                                           {"low,2\nhigh,\n", "truth.csv:3"},
                                                           {"low,2\nhigh,3\nlow,1\n", "conflicts with the score"}};
  for (const auto& [rows, message] : expected_errors) {
    const ProcessResult outcome = simulate_with_truth("stimulus,score\n" + rows);
    CHECK(outcome.exit_status == 2);
    check_contains(outcome.stderr_text, message);
  }
  CHECK_FALSE(fs::exists(database));
}

TEST_CASE("lapses do not shrink a scale of choices, and a panel without them gets the plain model") {
  const TemporaryDirectory directory;
  const std::string protocol =
      directory.create_file("study.json", R"({"version": 1, "method": "forced-choice", "contents": [
    {"reference": "shape:cube", "stimuli": [{"id": "q", "distort": {"type": "quantize", "bits": [2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}}]}]})");
  std::string truth = "stimulus,score\n";
  for (int bits = 2; bits < 12; ++bits) truth += std::format("q-{},{}\n", bits, 1.5 * (bits - 12));
  for (const std::string lapse : {"0", "0.05"}) {
    const std::string database = directory / (lapse + ".sqlite");
    run_meshjury_json({"simulate", protocol, "--truth", directory.create_file("truth.csv", truth), "--lapse", lapse,
                       "--db", database, "--observers", "50"});
    const auto get_lowest_jod = [](const Json& results) {
      return find_matching_element(results["stimuli"], {{"stimulus", "q-2"}})["from_reference"].get<double>();
    };
    const Json results = run_meshjury_json({"analyze", database, "--no-meshes"});
    const Json plain = run_meshjury_json({"analyze", database, "--no-meshes", "--lapses", "none"});
    CHECK(std::abs(results["lapse_rate"].get<double>() - *parse_number(lapse)) < 0.015);
    CHECK(std::abs(get_lowest_jod(results) + 15) < 2.5);
    CHECK((lapse == "0" ? get_lowest_jod(results) == get_lowest_jod(plain) : get_lowest_jod(plain) > -10));
  }
}

TEST_CASE("on a full disk a simulation reports the error and leaves the earlier panel intact") {
  const NoisyCubes study(R"({"repetitions": 20})");
  run_meshjury_json({"simulate", study.protocol, "--observers", "2"});
  const ProcessResult outcome = run_meshjury({"simulate", study.protocol, "--observers", "50", "--seed", "2"},
                                             {.max_file_bytes = fs::file_size(study.database) + 8192});
  CHECK(outcome.exit_status == 1);
  check_contains(outcome.stderr_text, "the disk is full");
  CHECK(run_meshjury_json({"analyze", study.database})["observers"].size() == 2);
}

TEST_CASE_FIXTURE(NoisyCubes, "plan prints an observer's trials with their roles") {
  const Json trials = run_meshjury_json({"plan", protocol, "--observer", "p01"})["trials"];
  REQUIRE(trials.size() == 7);
  CHECK(trials[4]["role"] == "dummy");
  CHECK(find_matching_element(trials, {{"role", "scored"}, {"stimuli", Json::array({"cube", "high"})}})["content"] ==
        "cube");
}

}  // namespace meshjury::test
