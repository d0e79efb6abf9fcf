
#include <format>

#include "tests/helpers/json_checks.h"
#include "tests/helpers/process.h"
#include "tests/helpers/test_paths.h"

using namespace meshjury;
using namespace meshjury::test;

namespace {

void check_matching_values(const Json& actual, const Json& expected, double tolerance) {
  for (const auto& [key, value] : expected.items()) {
    if (!actual.contains(key) || key == "parameters" || key == "on_search_boundary" || value.is_object()) continue;
    INFO(key);
    if (value.is_string() || value.is_boolean()) {
      CHECK(actual[key] == value);
    } else {
      check_close(actual[key], value, tolerance);
    }
  }
}

void check_metric(const Json& actual, const Json& expected) {
  check_matching_values(actual, expected, 1e-9);
  check_close(actual["kendall"], expected["kendall_tau_b"], 1e-9);
  check_matching_values(actual, expected.value("published_by_authors", Json::object()), 1e-6);
  check_matching_values(actual["fits"]["linear"], expected["linear"], 1e-9);
  check_matching_values(actual["fits"]["cubic"], expected["monotone_cubic"], 1e-6);
  for (const char* fit : {"logistic4", "logistic5"}) {
    INFO(fit);
    const double ratio = actual["fits"][fit]["sse"].get<double>() / expected[fit]["sse"].get<double>();
    CHECK(ratio < 1.00001);
    if (ratio > 1 - 1e-8) check_matching_values(actual["fits"][fit], expected[fit], 1e-4);
  }
}

class CorrelateFiles {
 public:
  void write_input(const std::string& name, std::string_view text) const { directory_.create_file(name, text); }

  [[nodiscard]] Json run_json(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "correlate");
    return run_meshjury_json(std::move(arguments), make_process_options());
  }

  void simulate_observers(const std::string& protocol) const {
    run_meshjury_json({"simulate", protocol}, make_process_options());
  }

  [[nodiscard]] std::string capture_error(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "correlate");
    const ProcessResult outcome = run_meshjury(std::move(arguments), make_process_options());
    CHECK(outcome.exit_status == 2);
    return outcome.stderr_text;
  }

 private:
  [[nodiscard]] ProcessOptions make_process_options() const {
    return {directory_.get_path(), {{"MESHJURY_CACHE", directory_ / "cache"}}};
  }

  TemporaryDirectory directory_;
};

constexpr const char* two_contents =
    "stimulus,content,mos\nn_0.01,cat,4\nn_0.02,cat,3\nn_0.03,cat,2\nn_0.01,dog,5\nn_0.02,dog,1\n007,dog,2.5\n";

}  // namespace

TEST_CASE("correlate equals SciPy, VMAF's Krasula and the published values" * doctest::skip(!has_reference_data())) {
  for (const std::string name : {"geometric-mesh", "icip2020-pointcloud", "basics-pointcloud", "avt-uhd1-test1"}) {
    const Json expected =
        Json::parse(read_file(get_reference_data_path("ratings/expected/" + name + "-metrics.json"), 1 << 20));
    const Json actual =
        run_meshjury_json({"correlate", get_reference_data_path("ratings/data/" + name + "-metrics.csv").string()});
    CHECK(actual["metrics"].size() == expected["metrics"].size());
    for (const auto& [metric, expected_values] : expected["metrics"].items()) {
      INFO(name, " ", metric);
      check_metric(find_matching_element(actual["metrics"], {{"metric", metric}}), expected_values);
    }
    const auto check_pairs = [&](const Json& actual_pairs, const Json& expected_pairs, double tolerance) {
      for (const Json& pair : expected_pairs) {
        INFO(name, " ", pair.dump());
        check_matching_values(find_matching_element(actual_pairs, {{"a", pair["a"]}, {"b", pair["b"]}}), pair,
                              tolerance);
      }
    };
    if (!expected.contains("krasula")) continue;
    const Json& krasula = expected["krasula"];
    CHECK(actual["krasula"]["pairs"] == krasula["pairs"]);
    CHECK(actual["krasula"]["different"] == krasula["different"]);
    for (const auto& [metric, expected_values] : krasula["metrics"].items()) {
      check_matching_values(find_matching_element(actual["krasula"]["metrics"], {{"metric", metric}}), expected_values,
                            1e-9);
    }
    check_pairs(actual["krasula"]["differences"], krasula["differences"], 1e-9);
  }
}

TEST_CASE("a heavy tail does not reverse the order of two metrics") {
  // `exact` orders the scores perfectly, and `rough` has errors of a fifth of the scale.
  std::string table = "stimulus,mos,exact,rough\n";
  for (int i = 0; i < 40; ++i) {
    const double exact = i < 39 ? i : 10'000;
    const double mos = 1 + 4 / (1 + std::exp((20 - exact) / 5));
    table += std::format("s{},{},{},{}\n", i, mos, exact, mos + (i % 2 == 0 ? 0.8 : -0.8));
  }
  const CorrelateFiles files;
  files.write_input("scores.csv", table);
  const Json result = files.run_json({"scores.csv"});
  CHECK(result["differences"][0]["zou_ci95"][0] > 0);
  CHECK(result["differences"][0]["significant"] == true);
}

TEST_CASE("shards are joined by id or file name, distances are made relative, and unmatched rows are reported") {
  const CorrelateFiles files;
  files.write_input("scores.csv", two_contents);
  files.write_input(
      "1.csv",
      "distorted,reference_diagonal,rms\n/data/cat/n_0.01.obj,10,20\ncat\\N_0.02.PLY,10,30\ncat/n_0.04.obj,10,9\n");
  files.write_input(
      "2.csv", "Stimulus;Content;Reference diagonal;RMS\nn_0.01;dog;2;2\nn_0.02;dog;2;10\n007;dog;2;7,0\n7;dog;2;1\n");
  const Json result = files.run_json({"scores.csv", "1.csv", "2.csv"});
  REQUIRE(result["metrics"].size() == 1);
  CHECK(result["metrics"][0]["n"] == 5);
  check_close(result["metrics"][0]["pearson"], -1, 1e-12);
  check_contains(result["notes"].dump(), "'cat/n_0.04.obj' (line 4)");
  check_contains(result["notes"].dump(), "'7' (line 5)");
  check_contains(result["notes"].dump(), "No value of rms for 1 stimulus: n_0.03");
}

TEST_CASE("correlate rejects tables that it cannot join or parse") {
  const CorrelateFiles files;
  files.write_input("scores.csv", two_contents);
  const auto capture_metrics_error = [&](std::string_view metrics) {
    files.write_input("mine.csv", metrics);
    return files.capture_error({"scores.csv", "mine.csv"});
  };
  check_contains(capture_metrics_error("stimulus,mine\nn_0.01,1\n"), "matches both");
  check_contains(capture_metrics_error("stimulus,mine\n007,1\n007,2\n"), "already has the value 1");
  check_contains(capture_metrics_error("stimulus,mine\nfish,1\n"), "no row matches");
  check_contains(capture_metrics_error("stimulus,mine\n007,1\nn_0.03,2\nfish,oops\n"), "mine.csv:4");
  check_contains(files.capture_error({"scores.csv"}), "no metric");
}

TEST_CASE("scores from choices are pooled only from their references") {
  const CorrelateFiles files;
  const std::string rows = "c1,cat,0,1\nc2,cat,-1,2\ndog,dog,3,0\nd1,dog,0,3\nd2,dog,-3,6\n";
  files.write_input("anchored.csv", "stimulus,content,jod,error\ncat,cat,1,0\n" + rows);
  const Json anchored = files.run_json({"anchored.csv"});
  CHECK(anchored["pooled"] == true);
  check_close(anchored["metrics"][0]["pearson"], -1, 1e-12);

  files.write_input("adrift.csv", "stimulus,content,score,error\nc0,cat,1,0\n" + rows);
  const Json unanchored = files.run_json({"adrift.csv"});
  CHECK(unanchored["pooled"] == false);
  check_contains(unanchored["notes"].dump(), "not pooled");
  check_close(unanchored["metrics"][0]["pearson"], -1, 1e-12);
  CHECK(unanchored["metrics"][0]["fits"]["cubic"]["sse"].is_null());
  CHECK(files.run_json({"adrift.csv", "--origin", "common"})["metrics"][0]["pearson"] > -0.9);
}

TEST_CASE("factors give groups and Pan's model, and a constant metric gives a note") {
  std::string text = "stimulus,mos,factor_geometry,factor_texture,triangles,constant\n";
  for (int g = 0; g <= 4; ++g) {
    for (int t = 0; t <= 2; ++t) {
      const double finest = 1 + 2 * t;
      const double score = 1 / (1 / finest + (1 - 1 / finest) * std::pow(1 - g / 4.0, 2));
      text += std::format("s{}{},{},{},{},{},1\n", g, t, score, 20 + 20 * g, 256 * (t + 1), 1000 << g);
    }
  }
  const CorrelateFiles files;
  files.write_input("scores.csv", text);
  const Json result = files.run_json({"scores.csv"});
  check_close(result["pan"]["highest"], 5, 1e-4);
  check_close(result["pan"]["exponent"], 2, 1e-4);
  const Json& finest = find_matching_element(result["per_factor"], {{"factor", "texture"}, {"level", "768"}});
  check_close(finest["metrics"][0]["spearman"], 1, 1e-12);
  CHECK(result["metrics"][1]["pearson"].is_null());
  check_contains(result["notes"].dump(), "constant has no correlation");
}

TEST_CASE("a study's database is correlated with its own meshes, or with the tables given") {
  const CorrelateFiles files;
  files.write_input("study.json", R"({"version": 1, "method": "sdsce-mark", "contents": [{"reference": "shape:cube",
    "stimuli": [{"distort": {"type": "noise", "amplitude": [0.001, 0.003, 0.009, 0.027]}}]}]})");
  files.simulate_observers("study.json");
  const Json from_meshes = files.run_json({"study.simulated.sqlite", "--metric", "rms"});
  CHECK(from_meshes["simulated"] == true);
  check_close(find_matching_element(from_meshes["metrics"], {{"metric", "rms"}})["spearman"], -1, 1e-12);
  check_contains(from_meshes["notes"].dump(), "circular");

  files.write_input("mine.csv", "stimulus,mine\ncube-noise-0.001,9\ncube-noise-0.003,7\ncube-noise-0.027,1\n");
  const Json given = files.run_json({"study.simulated.sqlite", "mine.csv"});
  REQUIRE(given["metrics"].size() == 1);
  check_close(given["metrics"][0]["spearman"], 1, 1e-12);
}
