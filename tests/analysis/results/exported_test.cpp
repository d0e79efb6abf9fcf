#include <format>

#include "tests/analysis/results/helpers.h"

using namespace meshjury;
using namespace meshjury::test;

TEST_CASE("an exported table's scale and pilot mark are read back") {
  const std::string header = "observer,stimulus,score,method,simulated,pilot,scale_low,scale_high\n";
  const results::Analysis analysis = analyze_text(header + "u1,x,2,acr,0,1,0,10\nu2,x,3,acr,0,1,0,10\n");
  CHECK(analysis.score.min_score == 0);
  CHECK(analysis.score.max_score == 10);
  check_has_note(analysis, "pilot runs");
  check_contains(capture_error_message([&] { analyze_text(header + "u1,x,2,acr,0,1,0,10\nu2,x,3,acr,0,1,1,5\n"); }),
                 "same scale");
  check_contains(capture_error_message([&] { analyze_text(header + "u1,x,2,acr,0,1,1,5\nu2,x,3,acr,0,0,1,5\n"); }),
                 "mixes pilot");
}

TEST_CASE("the factors of a pair's two sides go to their stimuli") {
  for (const std::string response : {"winner", "grade"}) {
    const bool graded = response == "grade";
    const results::Analysis analysis =
        analyze_text("observer,content,a,b,a_factor_bits,b_factor_bits," + response + "\nu1,cat,cat,x,,8," +
                     (graded ? "-2" : "cat") + "\nu1,cat,y,cat,10,," + (graded ? "1" : "y") + "\n");
    CHECK(analysis.factors == std::vector<std::string>{"bits"});
    for (const results::StimulusResult& stimulus : analysis.stimuli)
      CHECK(stimulus.levels.at(0) == (stimulus.stimulus == "x" ? "8" : stimulus.stimulus == "y" ? "10" : ""));
  }
}

TEST_CASE("near-duplicate ids are reported in every kind of table") {
  check_has_note(analyze_text("observer,stimulus,content,score\nu1,x,cat,2\nu2,x,cat.,3\n"), "'cat' and 'cat.'");
  check_has_note(analyze_text("observer,a,b,winner\nu1,crâne,y,y\nu1,y,CRÂNE,y\n"), "'crâne' and 'CRÂNE'");
  check_has_note(analyze_text("observer,level,correct\nu1,1,1\nｕ1,2,1\n"), "'u1' and 'ｕ1'");
}

TEST_CASE("a stimulus without levels is a separate condition, matched across contents by its name") {
  const results::Analysis analysis = analyze_text(
      "observer,stimulus,content,factor_bits,score\n"
      "u1,cat,cat,,5\nu1,cat-8,cat,8,3\nu1,cat-noise,cat,,1\nu1,dog-noise,dog,,2\nu1,odd,dog,,4\n");
  std::string conditions;
  for (const results::Group& group : require_grouping(analysis, "condition").groups) {
    conditions += std::format("{}={} ", group.name, group.estimate.score);
    CHECK(group.levels.size() == 1);
  }
  CHECK(conditions == "8=3 reference=5 noise=1.5 odd=4 ");
}
