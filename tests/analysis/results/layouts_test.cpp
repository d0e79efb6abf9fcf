#include "tests/analysis/option_context.h"
#include "tests/analysis/results/helpers.h"

using namespace meshjury;
using namespace meshjury::test;

namespace {

std::string capture_analysis_error(std::string_view csv, const results::Options& options = {}) {
  return capture_error_message([&] { analyze_text(csv, options); });
}

}  // namespace

TEST_CASE("long and wide layouts give the same scores") {
  for (const char* csv : {
           "observer,stimulus,score\nu1,a,5\nu2,a,4\nu3,a,3\nu1,b,1\nu2,b,2\nu3,b,\n",
           "Rating,File name,Subject ID\n5,a,u1\n1,b,u1\n4,a,u2\n2,b,u2\n3,a,u3\n",
           "mesh,u1,u2,u3\na,5,4,3\nb,1,2\n",
           ",u1,u2,u3\na,5,4,3\nb,1,2,NA\n",
           ("Study 3\n,pvs,kbit,u1,u2,u3,MOS,psnr,remark\n"
            "0,a,800,5,4,3,4,41.5,\n1,b,200,1,2,,1.5,30,late\n,Mean,,3,3,3\n"),
           "clip,1,2,3\na,5,4,3\nb,1,2,\n",
           "participant,age,a,b\nu1,31,5,1\nu2,24,4,2\nu3,28,3,\n",
       }) {
    CAPTURE(std::string(csv));
    const results::Analysis analysis = analyze_text(csv);
    REQUIRE(analysis.stimuli.size() == 2);
    CHECK(analysis.observers.size() == 3);
    CHECK(analysis.response_count == 5);
    CHECK(analysis.stimuli[0].stimulus == "a");
    CHECK(analysis.stimuli[0].estimate.score == 4);
    CHECK(analysis.stimuli[1].estimate.score == 1.5);
  }
}

TEST_CASE("no vote is silently dropped or misattributed") {
  check_contains(capture_analysis_error("mesh,Ann,Bob\na,5,4\nb,4,x3\nc,1,2\n"), "votes.csv:3, column C ('Bob')");
  check_contains(capture_analysis_error("mesh,u1,u2\na,5,good\nb,4,bad\n"), "'good' is not a number");
  check_contains(capture_analysis_error("a,5,4,4\nb,1,2,5\nc,3,3,3\n"), "no header");
  check_contains(capture_analysis_error("who,file,q1\nann,a,5\nbob,a,4\n"), "--columns");
  check_contains(capture_analysis_error("stimulus,score\na,5\n"), "'observer'");
  check_contains(capture_analysis_error("observer,stimulus,score\nu1,a,5\n,a,4\n"), "votes.csv:3, column A");
  check_contains(capture_analysis_error("stimulus,mos,psnr,ssim\na,4.5,40,0.9\nb,2,30,0.8\n"), "correlate");
  check_contains(capture_analysis_error("mesh,u1,u2,u3,u4,u5\na,5,4,3,4,4\nb,1,2,99,1,2\n"),
                 "votes.csv:3, column D ('u3')");
  check_contains(capture_analysis_error("mesh,u1,u2\na,5,6\n", {.scale = {1, 5}}),
                 "votes.csv:2, column C ('u2'): the vote 6");
  const char* two_part_ids = "observer,stimulus,condition,score\nu1,cat,q1,1\nu2,cat,q2,5\n";
  check_contains(capture_analysis_error(two_part_ids), "column C ('condition'): an earlier row");
  CHECK(test::analyze_table(tables::parse_table(two_part_ids, "v", test::option_context,
                                                {.columns = {"content=stimulus", "stimulus=condition"}}))
            .stimuli.size() == 2);
  check_has_note(analyze_text("observer,stimulus,score\nu1,a,5\nu1,a,4\nU1,a,4\n"), "Taken as repetitions");
  check_has_note(analyze_text("observer,stimulus,score\nu1,a,5\nU1,b,4\n"), "differ only in letter case");
}

TEST_CASE("method and origin are read from a table, and mixed values are rejected") {
  const std::string header = "observer,stimulus,score,method,simulated\n";
  const results::Analysis analysis = analyze_text(header + "u1,a,30,dscqs,1\nu2,a,20,dscqs,1\n");
  CHECK(analysis.simulated);
  CHECK_FALSE(analysis.score.higher_is_better);
  check_contains(capture_analysis_error(header + "u1,a,3,acr,1\nu2,a,2,acr,0\n"), "mixes simulated");
  check_contains(capture_analysis_error(header + "u1,a,3,acr,0\nu2,a,2,dsis,0\n"), "cannot be pooled");
  check_contains(capture_analysis_error(header + "u1,a,3,dscqs,0\n", {.higher_is_better = true}), "contradicts");
}

TEST_CASE("factors are the declared columns, or else those that group the stimuli") {
  CHECK(analyze_text("observer,stimulus,score,factor_bits,lab\nu1,a,3,8,x\nu1,b,4,10,y\n").factors ==
        std::vector<std::string>{"bits"});
  const results::Analysis inferred = analyze_text(
      "observer,stimulus,method,rt,score\nu1,a,draco,1.2,3\nu1,b,draco,1.1,4\nu1,c,mpeg,2,1\nu2,a,draco,3,5\n");
  CHECK(inferred.method.name.empty());
  CHECK(inferred.factors == std::vector<std::string>{"method"});
  CHECK(require_grouping(inferred, "method").groups[0].estimate.score == 4);
}

TEST_CASE("the same id in two contents is two stimuli and one condition") {
  const results::Analysis analysis = analyze_text("src,hrc,u1,u2\ncat,q1,1,2\ncat,q2,4,4\ndog,q1,2,3\ndog,q2,5,5\n");
  CHECK(analysis.stimuli.size() == 4);
  const results::Grouping& conditions = require_grouping(analysis, "condition");
  REQUIRE(conditions.groups.size() == 2);
  CHECK(conditions.groups[0].estimate.score == 2);
  CHECK(conditions.groups[1].estimate.score == 4.5);
}
