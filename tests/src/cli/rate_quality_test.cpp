#include <array>
#include <cstddef>
#include <format>
#include <string>
#include <vector>

#include "core/files.h"
#include "core/json.h"
#include "tests/helpers/checks.h"
#include "tests/helpers/process.h"
#include "tests/helpers/test_paths.h"

using namespace meshjury;
using namespace meshjury::test;

namespace {

struct RateTestCurve {
  const char* content;
  const char* codec;
  std::array<int, 4> rates;
  std::array<int, 4> scores;
};

constexpr auto rate_test_curves =
    std::to_array<RateTestCurve>({{"cat", "base", {100, 220, 480, 1000}, {20, 42, 61, 80}},
                                  {"cat", "ours", {80, 150, 400, 700}, {24, 40, 68, 79}},
                                  {"dog", "base", {300, 650, 1400, 3100}, {18, 35, 66, 84}},
                                  {"dog", "ours", {210, 520, 1000, 2400}, {21, 44, 63, 88}}});

// From the Python package bjontegaard with method="pchip": bd_rate() and bd_psnr() of the scores, and bd_rate() of
// -1000 / score.
constexpr double expected_cat_percent = -31.28777822209309;
constexpr double expected_dog_percent = -32.67650597487557;
constexpr double expected_cat_difference = 9.746532634515058;
constexpr double expected_cat_reversed_percent = 45.53451687710246;
constexpr double expected_dog_metric_percent = -38.771995405338345;

// Each stimulus's votes are symmetric about its score. `factor` names the column of the codec.
std::string make_rate_votes_csv(const std::string& factor, bool has_rate) {
  std::string csv = std::format("observer,stimulus,content,{},step,score{}\n", factor, has_rate ? ",bitrate" : "");
  std::size_t stimulus_index = 0;
  for (const RateTestCurve& curve : rate_test_curves) {
    for (std::size_t i = 0; i < 4; ++i, ++stimulus_index) {
      for (std::size_t observer = 0; observer < 7; ++observer) {
        const int offset = static_cast<int>((observer * (1 + stimulus_index % 6) + stimulus_index) % 7) - 3;
        csv += std::format("o{0},{1}_{2}_{3},{1},{2},q{3},{4}{5}\n", observer, curve.content, curve.codec, i,
                           curve.scores[i] + offset, has_rate ? std::format(",{}", curve.rates[i]) : "");
      }
    }
  }
  return csv;
}

void check_expected_bd_rate(const Json& entry) {
  CHECK(entry["anchor"] == "base");
  CHECK(entry["test"] == "ours");
  CHECK(entry["percent"].get<double>() == doctest::Approx((expected_cat_percent + expected_dog_percent) / 2));
  const Json& cat = entry["contents"][0];
  CHECK(cat["percent"].get<double>() == doctest::Approx(expected_cat_percent).epsilon(1e-9));
  CHECK(cat["bd_quality"]["difference"].get<double>() == doctest::Approx(expected_cat_difference).epsilon(1e-9));
  CHECK(cat["ci95_low"].get<double>() < expected_cat_percent);
  CHECK(cat["ci95_high"].get<double>() > expected_cat_percent);
}

}  // namespace

TEST_CASE("rate: BD-rate from a column of the votes equals the package bjontegaard, and the rate is no factor") {
  const TemporaryDirectory directory;
  const fs::path votes = directory.create_file("votes.csv", make_rate_votes_csv("codec", true));
  const Json result = run_meshjury_json({"analyze", votes, "--rate", "bitrate", "-o", directory / "report"});
  REQUIRE(result["bd_rate"].size() == 1);
  check_expected_bd_rate(result["bd_rate"][0]);
  CHECK(result["rate"]["curve_factor"] == "codec");
  CHECK_FALSE(result["stimuli"][0]["factors"].contains("bitrate"));
  check_contains(directory.read_contents("report/report.html"), "At equal MOS, ours needs a lower rate than base");
  check_contains(directory.read_contents("report/figures/rate-quality.svg"), "Rate (bitrate)");

  const Json reversed = run_meshjury_json({"analyze", votes, "--rate", "bitrate", "--anchor", "ours"});
  CHECK(reversed["bd_rate"][0]["contents"][0]["percent"].get<double>() ==
        doctest::Approx(expected_cat_reversed_percent));
  CHECK_FALSE(run_meshjury_json({"analyze", votes}).contains("bd_rate"));
}

TEST_CASE("rate: a column of the metrics is no metric, and each metric gets a BD-rate") {
  const TemporaryDirectory directory;
  const fs::path votes = directory.create_file("votes.csv", make_rate_votes_csv("codec", false));
  std::string csv = "stimulus,bytes,error\n";
  for (const RateTestCurve& curve : rate_test_curves) {
    for (std::size_t i = 0; i < 4; ++i) {
      csv +=
          std::format("{}_{}_{},{},{:.12f}\n", curve.content, curve.codec, i, curve.rates[i], 1000.0 / curve.scores[i]);
    }
  }
  const fs::path metric_file = directory.create_file("metrics.csv", csv);
  const Json result = run_meshjury_json({"analyze", votes, "--metrics", metric_file, "--rate", "bytes"});
  REQUIRE(result["bd_rate"].size() == 2);
  check_expected_bd_rate(result["bd_rate"][0]);
  CHECK(result["bd_rate"][1]["measure"] == "error");
  CHECK(result["bd_rate"][1]["contents"][1]["percent"].get<double>() == doctest::Approx(expected_dog_metric_percent));
  CHECK(result["validation"]["metrics"].size() == 1);
}

TEST_CASE("rate: an ambiguous curve factor and invalid input are reported") {
  const TemporaryDirectory directory;
  const std::string csv = make_rate_votes_csv("family", true);
  const fs::path votes = directory.create_file("votes.csv", csv);
  const Json ambiguous = run_meshjury_json({"analyze", votes, "--rate", "bitrate"});
  CHECK(ambiguous["bd_rate"].empty());
  check_contains(ambiguous["rate"]["note"].get<std::string>(), "Choose one with --curves: family, step.");
  check_expected_bd_rate(
      run_meshjury_json({"analyze", votes, "--rate", "bitrate", "--curves", "family"})["bd_rate"][0]);

  check_contains(run_meshjury({"analyze", votes, "--rate", "kbps"}).stderr_text, "--rate: 'kbps' is not a column");
  check_contains(run_meshjury({"analyze", votes, "--anchor", "base"}).stderr_text, "need rates");
  check_contains(
      run_meshjury({"analyze", votes, "--rate", "bitrate", "--curves", "family", "--anchor", "x"}).stderr_text,
      "--anchor: 'x' is not among");
  const fs::path negative = directory.create_file("negative.csv", csv + "o9,cat_base_0,cat,base,q0,20,-1\n");
  check_contains(run_meshjury({"analyze", negative, "--rate", "bitrate"}).stderr_text, "cannot be negative");
  const fs::path conflicting = directory.create_file("conflicting.csv", csv + "o9,cat_base_0,cat,base,q0,20,101\n");
  check_contains(run_meshjury({"analyze", conflicting, "--rate", "bitrate"}).stderr_text, "another value");
}

TEST_CASE("rate: a database's rates are the sizes of Draco encodings and Draco files, or a factor") {
  const TemporaryDirectory directory;
  const std::string glb = read_file(get_source_path("tests/fuzz/seeds/gltf/draco-edgebreaker.glb"), 1 << 20);
  directory.create_file("reference.glb", glb);
  directory.create_file("compressed.glb", glb);
  directory.create_file("study.json", R"({"version": 1, "method": "acr",
      "session": {"separate_contents": false}, "contents": [
      {"id": "a", "reference": "shape:pebble", "stimuli": [{"distort": {"type": "draco", "bits": [6, 8, 11]}},
                                                          {"distort": {"type": "quantize", "bits": [7]}}]},
      {"id": "b", "reference": "reference.glb", "stimuli": [{"id": "file", "file": "compressed.glb"}]}]})");
  const ProcessOptions options{.working_directory = directory.get_path()};
  run_meshjury_json({"simulate", "study.json", "--observers", "4", "--db", "panel.sqlite"}, options);

  const Json points = run_meshjury_json({"analyze", "panel.sqlite"}, options)["rate"]["points"];
  REQUIRE(points.size() == 4);
  check_contains(points[0]["stimulus"].get<std::string>(), "6");
  check_contains(points[2]["stimulus"].get<std::string>(), "11");
  CHECK(points[0]["rate"] < points[1]["rate"]);
  CHECK(points[1]["rate"] < points[2]["rate"]);
  CHECK(points[3]["rate"] == glb.size());
  CHECK(run_meshjury_json({"analyze", "panel.sqlite"}, options)["rate"]["points"] == points);

  const Json by_factor = run_meshjury_json({"analyze", "panel.sqlite", "--rate", "bits"}, options);
  CHECK(by_factor["rate"]["points"][0]["rate"] == 6);
  CHECK_FALSE(by_factor["stimuli"][0]["factors"].contains("bits"));
}
