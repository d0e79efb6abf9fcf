#include <format>
#include <string>
#include <vector>

#include "tests/helpers/json_checks.h"
#include "tests/helpers/process.h"

using namespace meshjury;
using namespace meshjury::test;

namespace {

/// 20 observers compare two codecs on 3 contents at 4 budgets. "ours" wins `wins_in_ten` of every 10 trials.
std::string make_equal_budget_csv(int wins_in_ten) {
  std::string text = "observer,content,codec_a,codec_b,budget,a_wins\n";
  for (int trial = 0; trial < 240; ++trial) {
    const int observer = trial % 20;
    const int pair = trial / 20;
    const bool ours_wins = (observer + 3 * pair) % 10 < wins_in_ten;
    const bool ours_is_left = (observer / 2 + pair) % 2 == 0;
    text += std::format("o{},c{},{},{},{}\n", observer, pair / 4, ours_is_left ? "ours,baseline" : "baseline,ours",
                        100 << (pair % 4), ours_wins == ours_is_left ? 1 : 0);
  }
  return text;
}

std::vector<std::string> make_equal_budget_arguments(const TemporaryDirectory& directory, int wins_in_ten) {
  return {"analyze",     directory.create_file("choices.csv", make_equal_budget_csv(wins_in_ten)).string(),
          "--columns",   "a=codec_a,a=budget,b=codec_b,b=budget",
          "--screening", "none"};
}

/// Three contents with two codecs at two levels.
std::string write_pair_within_protocol(const TemporaryDirectory& directory, Json settings) {
  settings["version"] = 1;
  if (!settings.contains("method")) settings["method"] = "forced-choice";
  for (const char* content : {"p", "q", "r"}) {
    Json stimuli = Json::array();
    for (int i = 0; i < 4; ++i) {
      stimuli.push_back({{"id", std::format("{}{}", content, i)},
                         {"factors", {{"codec", i % 2 == 0 ? "ours" : "baseline"}, {"level", i / 2}}},
                         {"distort", {{"type", "noise"}, {"amplitude", 0.002 * (i + 1)}}}});
    }
    settings["contents"].push_back({{"id", content}, {"reference", "shape:pebble"}, {"stimuli", stimuli}});
  }
  return directory.create_file("study.json", settings.dump()).string();
}

}  // namespace

TEST_CASE("preferences: 168 wins in 240 trials at equal budgets are a clear preference") {
  const TemporaryDirectory directory;
  const std::vector<std::string> arguments = make_equal_budget_arguments(directory, 7);
  const Json result = run_meshjury_json(arguments);
  REQUIRE(result["preferences"].size() == 1);
  const Json& preference =
      find_matching_element(result["preferences"], {{"factor", "codec"}, {"a", "baseline"}, {"b", "ours"}});
  CHECK(preference["trial_count"] == 240);
  check_close(preference["a_preferred"], 72.0 / 240, 1e-12);
  CHECK(preference["ci95_high"].get<double>() < 0.5);
  CHECK(preference["significant"] == true);
  CHECK_FALSE(result["notes"].dump().contains("disconnected"));
  check_contains(result["notes"].dump(), "compared only at equal budget");
  check_contains(run_meshjury(arguments).stdout_text, "ours is significantly preferred to baseline, in 168 of 240");
}

TEST_CASE("preferences: equal wins give no winner") {
  const TemporaryDirectory directory;
  check_contains(run_meshjury(make_equal_budget_arguments(directory, 5)).stdout_text, "No clear preference");
}

TEST_CASE("preferences: a ranking counts its pairs that agree in the other factors") {
  const TemporaryDirectory directory;
  std::string text = "observer,stimulus,factor_codec,factor_level,rank\n";
  for (int observer = 0; observer < 8; ++observer)
    text += std::format("o{0},x1,x,1,3\no{0},y1,y,1,4\no{0},x2,x,2,1\no{0},y2,y,2,2\n", observer);
  const Json result = run_meshjury_json({"analyze", directory.create_file("ranks.csv", text).string()});
  const Json& preference = find_matching_element(result["preferences"], {{"factor", "codec"}, {"a", "x"}});
  CHECK(preference["trial_count"] == 8);
  CHECK(preference["pair_count"] == 16);
  CHECK(preference["a_wins"] == 16);
  CHECK(preference["scope"] == "observers");
}

TEST_CASE("preferences: pair_within pairs only equal levels under every type of sampling") {
  for (const std::string type : {"all", "subset", "adaptive"}) {
    INFO(type);
    const TemporaryDirectory directory;
    Json sampling{{"type", type}, {"pair_within", Json::array({"level"})}};
    if (type != "all") sampling["trials_per_observer"] = 6;
    const std::string protocol = write_pair_within_protocol(directory, {{"sampling", sampling}});
    const std::string database = (directory.get_path() / "votes.sqlite").string();
    run_meshjury_json({"simulate", protocol, "--observers", "4", "--db", database});
    const Json result = run_meshjury_json({"analyze", database, "--screening", "none"});
    CHECK(result["responses"] == 24);
    REQUIRE(result["preferences"].size() == 1);
    CHECK(result["preferences"][0]["factor"] == "codec");
    CHECK(result["preferences"][0]["trial_count"] == 24);
  }
}

TEST_CASE("preferences: pair_within rejects unknown factors, empty designs and methods without pairs") {
  const auto check_error = [](const char* method, const std::vector<std::string>& factors, const char* expected) {
    const TemporaryDirectory directory;
    const ProcessResult result =
        run_meshjury({"check", write_pair_within_protocol(
                                   directory, {{"method", method}, {"sampling", {{"pair_within", factors}}}})});
    check_contains(result.stdout_text + result.stderr_text, expected);
  };
  check_error("forced-choice", {"levle"}, "no stimulus has the factor 'levle'");
  check_error("comparison", {"level", "codec"}, "leaves 'p' no pair");
  check_error("acr", {"level"}, "does not apply to acr");
}
