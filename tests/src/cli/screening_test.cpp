#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <string>

#include "core/json.h"
#include "core/random.h"
#include "tests/helpers/checks.h"
#include "tests/helpers/process.h"
#include "tests/src/cli/data/small_study.h"

using namespace meshjury;
using namespace meshjury::test;

namespace {

std::map<std::string, std::string> collect_rejection_reasons(const Json& result) {
  std::map<std::string, std::string> reasons;
  for (const Json& observer : result["observers"]) {
    if (observer["rejected"].get<bool>())
      reasons[observer["observer"].get<std::string>()] = observer["reason"].get<std::string>();
  }
  return reasons;
}

}  // namespace

TEST_CASE("screening: the default rejects random, reversed and constant raters with their reasons") {
  Random random(1);
  const auto draw_vote = [&](double quality) {
    return std::clamp(std::round(quality + 0.6 * random.draw_normal()), 1.0, 5.0);
  };
  std::string csv = "observer,stimulus,score\n";
  for (int j = 0; j < 60; ++j) {
    const double quality = 1 + 4.0 * j / 59;
    for (int i = 0; i < 21; ++i) csv += std::format("o{},s{},{}\n", i, j, draw_vote(quality));
    csv += std::format("random,s{},{}\n", j, 1 + random.draw_index(5));
    csv += std::format("reversed,s{0},{1}\nconstant,s{0},3\n", j, draw_vote(6 - quality));
  }
  const TemporaryDirectory directory;
  const fs::path file = directory.create_file("votes.csv", csv);
  const Json result = run_meshjury_json({"analyze", file});
  CHECK(result["screening"] == "auto");
  auto reasons = collect_rejection_reasons(result);
  CHECK(reasons.size() == 3);
  check_contains(reasons["random"], "does not follow the panel");
  check_contains(reasons["reversed"], "reversed");
  check_contains(reasons["constant"], "same vote");
  CHECK(result["stimuli"][0]["n"] == 21);
  CHECK_FALSE(
      collect_rejection_reasons(run_meshjury_json({"analyze", file, "--screening", "bt500"})).contains("constant"));
}

TEST_CASE("screening: the default rejects random, reversed and one-sided choosers with their reasons") {
  Random random(1);
  std::string csv = "observer,content,a,b,winner\n";
  for (int pair = 0; pair < 3 * 64; ++pair) {
    const int content = pair / 64;
    const int a = pair / 8 % 8;
    const int b = pair % 8;
    if (a == b) continue;
    const auto add_choice = [&](const std::string& observer, double a_probability) {
      csv += std::format("{},c{},s{},s{},s{}\n", observer, content, a, b, random.draw_bernoulli(a_probability) ? a : b);
    };
    const double probability = 1 / (1 + std::exp(b - a));
    for (int i = 0; i < 12; ++i) add_choice(std::format("o{}", i), probability);
    add_choice("random", 0.5);
    add_choice("reversed", 1 - probability);
    add_choice("left", 1);
  }
  const TemporaryDirectory directory;
  const fs::path file = directory.create_file("choices.csv", csv);
  const Json result = run_meshjury_json({"analyze", file, "--bootstrap", "0"});
  auto reasons = collect_rejection_reasons(result);
  CHECK(reasons.size() == 3);
  check_contains(reasons["random"], "does not follow the panel");
  check_contains(reasons["reversed"], "reversed");
  check_contains(reasons["left"], "same side");
  CHECK(result["contents"][0]["observers"] == 12);
  check_contains(run_meshjury({"analyze", file, "--bootstrap", "0"}).stdout_text, "left: chose the same side");
  const Json unscreened = run_meshjury_json({"analyze", file, "--bootstrap", "0", "--screening", "none"});
  CHECK(unscreened["contents"][0]["observers"] == 15);
}

TEST_CASE("screening: the default rejects a reversed ranker") {
  Random random(1);
  std::string csv = "observer,content,stimulus,rank\n";
  for (int trial = 0; trial < 10 * 4; ++trial) {
    const int observer = trial / 4;
    const auto swapped = static_cast<int>(random.draw_index(5));
    for (int j = 0; j < 6; ++j) {
      const int rank = 1 + j + (j == swapped ? 1 : 0) - (j == swapped + 1 ? 1 : 0);
      csv += std::format("o{},c{},s{},{}\n", observer, trial % 4, j, observer == 3 ? 7 - rank : rank);
    }
  }
  const TemporaryDirectory directory;
  auto reasons = collect_rejection_reasons(
      run_meshjury_json({"analyze", directory.create_file("ranks.csv", csv), "--bootstrap", "0"}));
  CHECK(reasons.size() == 1);
  check_contains(reasons["o3"], "reversed");
}

TEST_CASE("screening: failed check trials reject an observer in analyze and status") {
  const SmallStudy study("acr", 8, R"({"session": {"reference_checks": 4}})");
  study.execute_sql(
      "UPDATE scores SET score = (SELECT iif(observer = 'sim1-03', 1, 5) FROM trials WHERE id = trial) "
      "WHERE trial IN (SELECT id FROM trials WHERE role = 'check')");
  auto reasons = collect_rejection_reasons(study.run_json({"analyze", "study.db", "--no-meshes"}));
  CHECK(reasons.size() == 1);
  check_contains(reasons["sim1-03"], "failed 4 of 4 check trials");
  CHECK(study.run_json({"status", "study.db"})["rejected"] == Json::array({"sim1-03"}));
}

TEST_CASE("intervals: a unanimous panel gets Wilson's interval, and Student's keeps its own key") {
  std::string csv = "observer,stimulus,score\n";
  for (int i = 0; i < 15; ++i) csv += std::format("o{0},top,5\no{0},middle,{1}\n", i, 3 + i % 2);
  const TemporaryDirectory directory;
  const Json result = run_meshjury_json({"analyze", directory.create_file("votes.csv", csv)});
  const Json& top = result["stimuli"][result["stimuli"][0]["stimulus"] == "top" ? 0 : 1];
  // Wilson's upper bound for 0 of 15 is z^2 / (15 + z^2).
  CHECK(top["ci95_low"].get<double>() == doctest::Approx(5 - 3.841459 / 18.841459));
  CHECK(top["ci95_high"] == 5);
  CHECK(top["ci95_student"] == 0);
}
