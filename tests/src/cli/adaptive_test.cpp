#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "core/text.h"
#include "tests/helpers/json_checks.h"
#include "tests/helpers/process.h"

using namespace meshjury;
using namespace meshjury::test;

namespace {

/// Contents "p" and "q", each with the versions p1, p2, ... whose amplitude doubles from 0.001.
class NoiseLevelStudy {
 public:
  NoiseLevelStudy(int version_count, Json settings, double (*get_true_score)(int version)) {
    std::string truth = "stimulus,score\n";
    settings["version"] = 1;
    for (const std::string content : {"p", "q"}) {
      Json stimuli = Json::array();
      for (int version = 1; version <= version_count; ++version) {
        const std::string id = content + std::to_string(version);
        const double amplitude = 0.0005 * (1 << version);
        stimuli.push_back({{"id", id},
                           {"factors", {{"amplitude", amplitude}}},
                           {"distort", {{"type", "noise"}, {"amplitude", amplitude}}}});
        truth += std::format("{},{}\n", id, get_true_score(version));
      }
      settings["contents"].push_back({{"id", content}, {"reference", "shape:pebble"}, {"stimuli", stimuli}});
    }
    directory_.create_file("study.json", settings.dump());
    directory_.create_file("truth.csv", truth);
  }

  Json run_json(std::vector<std::string> arguments) const {  // NOLINT(modernize-use-nodiscard): some runs only write
    return run_meshjury_json(std::move(arguments), {.working_directory = directory_.get_path()});
  }

  [[nodiscard]] ProcessResult run_command(std::vector<std::string> arguments) const {
    return run_meshjury(std::move(arguments), {.working_directory = directory_.get_path()});
  }

  void simulate_observers(int observer_count, int seed = 1,
                          const std::string& database = "study.simulated.sqlite") const {
    run_json({"simulate", "study.json", "--truth", "truth.csv", "--observers", std::to_string(observer_count), "--seed",
              std::to_string(seed), "--db", database});
  }

  /// Returns the exported rows, which begin with observer, content, a, b.
  [[nodiscard]] std::vector<std::vector<std::string>> export_comparisons(const std::string& database) const {
    REQUIRE(run_command({"export", database, "-o", database + ".csv"}).exit_status == 0);
    std::vector<std::vector<std::string>> rows;
    for (const std::string& line : split_string(directory_.read_contents(database + ".csv"), '\n')) {
      if (line.starts_with("sim")) rows.push_back(split_string(line, ','));
    }
    return rows;
  }

 private:
  TemporaryDirectory directory_;
};

double get_two_jod_step_score(int version) { return -2.0 * version; }

Json make_adaptive_settings() {
  return Json::parse(R"({"method": "forced-choice",
    "sampling": {"type": "adaptive", "trials_per_observer": 16, "exclude": [["p3", "p4"]]}})");
}

int parse_version_index(const std::string& id) { return id.size() == 1 ? 0 : id[1] - '0'; }

}  // namespace

TEST_CASE("adaptive sessions balance the sides, and never show an excluded pair or repeat one for an observer") {
  const NoiseLevelStudy study(8, make_adaptive_settings(), get_two_jod_step_score);
  study.simulate_observers(20);
  std::map<std::string, int> side_imbalance;
  std::set<std::vector<std::string>> presented_pairs;
  for (const std::vector<std::string>& row : study.export_comparisons("study.simulated.sqlite")) {
    const auto [first, second] = std::minmax(row[2], row[3]);
    CHECK(first + second != "p3p4");
    presented_pairs.insert({row[0], first, second});
    ++side_imbalance[row[2]];
    --side_imbalance[row[3]];
  }
  CHECK(presented_pairs.size() == 20 * 16);
  for (const auto& [stimulus, excess] : side_imbalance) CHECK(std::abs(excess) <= 10);
}

TEST_CASE("a new observer's first pairs follow the merged answers of two PCs") {
  const NoiseLevelStudy study(8, make_adaptive_settings(), get_two_jod_step_score);
  study.simulate_observers(8, 1, "one.sqlite");
  study.simulate_observers(8, 2, "two.sqlite");
  REQUIRE(study.run_command({"merge", "one.sqlite", "two.sqlite", "-o", "both.sqlite"}).exit_status == 0);
  study.simulate_observers(1, 3, "both.sqlite");
  std::map<std::string, std::vector<int>> steps;
  for (const std::vector<std::string>& row : study.export_comparisons("both.sqlite")) {
    if (row[0] == "sim3-01")
      steps[row[1]].push_back(std::abs(parse_version_index(row[2]) - parse_version_index(row[3])));
  }
  // Nearly half of all pairs are further apart than this, and their answer is near-certain. One in eight checks for
  // lapses.
  for (const char* content : {"p", "q"}) {
    REQUIRE(steps[content].size() == 8);
    CHECK(std::ranges::count_if(steps[content], [](int distance) { return distance > 3; }) == 1);
  }
}

TEST_CASE("designs are compared at equal trial counts, and adaptive pairs are better where quality varies widely") {
  Json settings = make_adaptive_settings();
  settings["session"]["separate_contents"] = false;
  const NoiseLevelStudy study(8, settings, get_two_jod_step_score);
  const Json designs =
      study.run_json({"simulate", "study.json", "--compare-designs", "--spread", "20", "--runs", "12"})["designs"];
  const Json& all = find_matching_element(designs, {{"design", "all"}, {"trials_per_observer", 2 * 36 - 1}});
  const Json& subset = find_matching_element(designs, {{"design", "subset"}, {"trials_per_observer", 16}});
  const Json& adaptive = find_matching_element(designs, {{"design", "adaptive"}, {"trials_per_observer", 16}});
  CHECK(adaptive["rmse"] < subset["rmse"]);
  CHECK(all["rmse"] < subset["rmse"]);
  CHECK(adaptive["minutes_per_observer"] < all["minutes_per_observer"]);
  check_contains(study.run_command({"simulate", "study.json", "--runs", "5"}).stderr_text, "require --compare-designs");
}

TEST_CASE("the compared error of one pair is that of its binomial") {
  const NoiseLevelStudy study(1, {{"method", "forced-choice"}}, [](int) { return 0.0; });
  const Json actual = study.run_json({"simulate", "study.json", "--compare-designs", "--truth", "truth.csv",
                                      "--designs", "all", "--observers", "100", "--runs", "150"})["designs"][0];
  // Each score is half a difference whose sd is 1.4826 sqrt(pi / 2) / 10. The RMS of two such has a mean of sqrt(pi) /
  // 2 sd.
  CHECK(actual["rmse"].get<double>() == doctest::Approx(0.0929 * 0.886).epsilon(0.12).scale(0));
  CHECK(actual["half_width"].get<double>() == doctest::Approx(0.0929 * 1.984).epsilon(0.08).scale(0));
}

TEST_CASE("both threshold procedures find the level that is 1 JOD from the reference") {
  for (const char* procedure : {"quest+", "staircase"}) {
    const NoiseLevelStudy study(7, {{"method", "threshold"}, {"threshold", {{"procedure", procedure}}}},
                                [](int version) { return -std::pow(4, version - 4); });
    study.simulate_observers(12);
    const Json actual = study.run_json({"analyze", "study.simulated.sqlite"});
    REQUIRE(actual["contents"].size() == 2);
    for (const Json& content : actual["contents"])
      CHECK(std::abs(std::log2(content["threshold"].get<double>() / 0.008)) < 0.5);
    CHECK(study.run_command({"simulate", "study.json", "--compare-designs"}).exit_status == 2);
  }
}

TEST_CASE("the additional observers that status estimates bring the intervals to the target") {
  const NoiseLevelStudy study(4, {{"method", "forced-choice"}}, [](int version) { return -0.5 * version; });
  study.simulate_observers(15);
  const auto get_precision = [&] {
    return study.run_json({"status", "study.simulated.sqlite", "--half-width", "0.2"})["precision"];
  };
  const int additional_count = get_precision()["more_observers"];
  REQUIRE(additional_count > 15);
  study.simulate_observers(additional_count, 2);
  CHECK(get_precision()["half_width"].get<double>() == doctest::Approx(0.2).epsilon(0.2).scale(0));
}
