#include "analysis/results/ratings.h"

#include <format>

#include "analysis/report/output/output.h"
#include "core/random.h"
#include "tests/analysis/option_context.h"
#include "tests/analysis/results/helpers.h"

using namespace meshjury;
using namespace meshjury::test;
using doctest::Approx;
using results::Analysis;

namespace {

// Observers o0, o1, ... grade stimuli whose quality rises evenly from 1.5 to 4.5.
std::string make_consistent_panel_csv(int observer_count, int stimulus_count, std::uint64_t seed = 1) {
  Random random(seed);
  std::string csv = "observer,stimulus,score\n";
  for (int i = 0; i < observer_count; ++i) {
    const double bias = 0.3 * random.draw_normal();
    for (int j = 0; j < stimulus_count; ++j) {
      const double perceived_quality = 1.5 + 3.0 * j / stimulus_count + bias + 0.6 * random.draw_normal();
      csv += std::format("o{},s{},{}\n", i, j, std::clamp(std::round(perceived_quality), 1.0, 5.0));
    }
  }
  return csv;
}

std::string make_constant_voter_csv(int stimulus_count) {
  std::string csv;
  for (int j = 0; j < stimulus_count; ++j) csv += std::format("same,s{},3\n", j);
  return csv;
}

}  // namespace

TEST_CASE("each score states its formula, range and direction, and a worked example fixes its sign") {
  struct Example {
    const char* csv;
    results::Options options;
    double score;
    const char* name;
    const char* formula;
    const char* range;
  };
  const char* hidden_reference =
      "observer,stimulus,content,score\nu1,bad,cat,2\nu1,cat,cat,5\nu2,bad,cat,2\nu2,cat,cat,4\n";
  const std::vector<Example> examples = {
      {hidden_reference, {.method = "acr"}, 2, "MOS", "mean vote", "1 to 5, higher is better"},
      {hidden_reference, {.method = "dsis"}, 2, "MOS", "impairment", "1 to 5, higher is better"},
      {hidden_reference,
       {.method = "acr-hr", .model = "dmos"},
       2.5,
       "DMOS",
       "reference + 5",
       "1 to 9, higher is better"},
      {"mesh,u1,u2\nbad,20,30\n", {.method = "samviq"}, 25, "MOS", "mean vote", "0 to 100, higher is better"},
      {"observer,stimulus,reference_mark,test_mark\nu1,bad,80,30\nu2,bad,70,40\n",
       {},
       40,
       "DSCQS difference",
       "mark for the reference - mark for the stimulus",
       "-100 to 100, lower is better"},
      {"observer,content,a,b,grade\nu1,cat,cat,bad,-3\nu2,cat,bad,cat,2\n",
       {},
       -2.5,
       "CMOS",
       "against",
       "-3 to 3, higher is better"},
      {"observer,stimulus,time_s,score\nu1,bad,0,100\nu1,bad,1,30\n",
       {.method = "sdsce"},
       30,
       "Fidelity",
       "slider",
       "0 to 100, higher is better"},
      {"observer,stimulus,time_s,score\nu1,bad,0,50\nu1,bad,1,30\n",
       {.method = "sscqe"},
       30,
       "Quality",
       "slider",
       "0 to 100, higher is better"},
      {"observer,stimulus,time_ms,correct\nu1,bad,1500,1\nu2,bad,200,0\n",
       {},
       1.5,
       "Naming time (s)",
       "correct answer",
       "from 0, lower is better"}};
  for (const Example& example : examples) {
    const Analysis analysis = analyze_text(example.csv, example.options);
    CHECK(analysis.stimuli[0].stimulus == "bad");
    CHECK(analysis.stimuli[0].estimate.score == example.score);
    const std::string text = report::format_as_text(analysis, {test::option_context});
    for (const char* fragment : {example.name, example.formula, example.range}) check_contains(text, fragment);
  }
}

TEST_CASE("DMOS uses each observer's own reference votes") {
  const char* csv =
      "observer,stimulus,content,is_reference,repetition,score\n"
      "u1,x,c,0,1,5\nu1,r,c,1,1,4\nu1,r,c,1,2,3\nu2,x,c,0,1,2\nu2,r,c,1,1,5\nu3,x,c,0,1,1\n";
  const Analysis analysis = analyze_text(csv, {.model = "dmos"});
  CHECK(analysis.stimuli[0].estimate.n == 2);
  CHECK(analysis.stimuli[0].estimate.score == (6.5 + 2) / 2);
  check_has_note(analysis, "did not rate the reference: 1 vote");
  CHECK(analyze_text(csv, {.model = "dmos", .crush = true}).stimuli[0].estimate.score ==
        Approx((7 * 6.5 / 8.5 + 2) / 2));
  check_contains(capture_error_message([] { analyze_text("mesh,u1\na,3\n", {.model = "dmos"}); }), "is_reference");
}

TEST_CASE("voting everything twice narrows no interval") {
  const std::string once = make_consistent_panel_csv(20, 30);
  for (const char* model : {"mos", "bias-removed", "p910"}) {
    const Analysis single = analyze_text(once, {.model = model, .screening = "none"});
    const Analysis twice = analyze_text(once + once, {.model = model, .screening = "none"});
    CHECK(twice.response_count == 1200);
    CHECK(twice.stimuli[9].estimate.n == 20);
    const double width_ratio = twice.stimuli[9].estimate.get_half_width() / single.stimuli[9].estimate.get_half_width();
    CHECK(width_ratio > 1 - 1e-6);
    // Under p910, more votes attribute more of the biases' variance to the panel.
    CHECK(width_ratio < (std::string_view(model) == "p910" ? 1.03 : 1 + 1e-6));
  }
}

TEST_CASE("group means and their differences are Student's interval and the paired t-test") {
  const Analysis analysis = analyze_text(
      "stimulus,factor_codec,u1,u2,u3,u4,u5\na1,A,4,5,4,3,5\na2,A,3,5,4,4,4\nb1,B,2,4,3,1,2\nb2,B,3,3,2,2,4\n");
  const results::Grouping& codecs = require_grouping(analysis, "codec");
  // From scipy.stats.t.interval and ttest_rel on the observers' means.
  CHECK(codecs.groups[0].estimate.ci95_low == Approx(3.2905341076));
  CHECK(codecs.differences[0].estimate.score == Approx(1.5));
  CHECK(codecs.differences[0].p == Approx(0.00068890936).scale(0));
  CHECK(codecs.differences[0].is_significant());
}

TEST_CASE("separate panels are compared with Welch's standard error") {
  const Analysis analysis = analyze_text("mesh,u1,u2,u3,u4,u5,u6,u7,u8,u9,u10\na,4,5,3,4\nb,,,,,2,3,1,3,2,2\n");
  // scipy.stats.ttest_ind's t, with the smaller panel's 3 degrees of freedom.
  CHECK(require_grouping(analysis, "stimulus").differences[0].p == Approx(0.0370807173));
  check_has_note(analysis, "2 groups with no stimulus in common");
}

TEST_CASE("the number of tested pairs and output lines is bounded for many stimuli") {
  const Analysis analysis = analyze_text(make_consistent_panel_csv(3, 3000));
  CHECK(analysis.groupings.empty());
  CHECK(report::format_as_text(analysis, {test::option_context}).size() < 5000);
}

TEST_CASE("unanimous stimuli add to no observer's extreme votes") {
  std::string csv = make_consistent_panel_csv(24, 20);
  for (int i = 0; i < 24; ++i) csv += std::format("o{0},top,5\no{0},bottom,1\no{0},third,0.1\n", i);
  const Analysis with = analyze_text(csv);
  const Analysis without = analyze_text(make_consistent_panel_csv(24, 20));
  CHECK(with.get_details<results::RatingDetails>().unanimous_presentation_count == 3);
  for (std::size_t i = 0; i < 24; ++i)
    CHECK(with.get_details<results::RatingDetails>().observers[i].above_count ==
          without.get_details<results::RatingDetails>().observers[i].above_count);
}

TEST_CASE("every screening rejects an observer with inverted votes, and shows the scores before and after") {
  std::string csv = make_consistent_panel_csv(23, 60);
  for (int j = 0; j < 60; ++j) csv += std::format("upside,s{},{}\n", j, std::round(4.5 - 3.0 * j / 60));
  for (const char* screening : {"auto", "bt500", "correlation", "p913"}) {
    const Analysis analysis = analyze_text(csv, {.screening = screening});
    CHECK(analysis.observers.back().rejected);
    check_contains(report::format_as_text(analysis, {test::option_context}),
                   "upside: " + analysis.observers.back().reason);
    CHECK(analysis.get_details<results::RatingDetails>().stimuli[0].before_screening.n == 24);
    CHECK(analysis.stimuli[0].estimate.score <
          analysis.get_details<results::RatingDetails>().stimuli[0].before_screening.score);
  }
}

TEST_CASE("a constant voter is reported, and does not affect other observers' statistics") {
  const std::string csv = make_consistent_panel_csv(20, 40) + make_constant_voter_csv(40);
  for (const char* screening : {"auto", "correlation", "p913"}) {
    const Analysis analysis = analyze_text(csv, {.screening = screening});
    check_contains(analysis.observers.back().reason, "same vote");
    CHECK(analysis.get_details<results::RatingDetails>().observers[0].pearson > 0.6);
  }
  const Analysis unscreened = analyze_text(csv, {.screening = "none"});
  REQUIRE(unscreened.observer_notes.size() == 1);
  check_contains(unscreened.observer_notes[0].introduction, "gave the same vote to every stimulus");
  CHECK(unscreened.observer_notes[0].entries.at(0).observer == "same");
}

TEST_CASE("degenerate panels get a note and no spurious interval") {
  for (const char* model : {"mos", "bias-removed", "p910"}) {
    for (const char* screening : {"auto", "bt500", "correlation", "p913", "none"}) {
      const auto check_degenerate_panel = [&](const char* csv, std::string_view expected_note) {
        Analysis analysis = analyze_text(csv, {.model = model, .screening = screening});
        check_has_note(analysis, expected_note);
        CHECK(convert_to_lowercase(report::format_as_text(analysis, {test::option_context})).find("nan") ==
              std::string::npos);
        for (const results::ObserverResult& observer : analysis.observers) CHECK_FALSE(observer.rejected);
        CHECK(analysis.stimuli[0].estimate.score == Approx(3));
        return analysis.stimuli[0].estimate;
      };
      CHECK(std::isnan(check_degenerate_panel("mesh,u1\na,3\nb,5\nc,1\n", "one observer").ci95_low));
      CHECK(std::isnan(check_degenerate_panel("mesh,u1,u2\na,3,\nb,5,\nc,,1\nd,,2\n", "No two observers").ci95_low));
      check_degenerate_panel("mesh,u1,u2,u3\na,3,3,3\nb,3,3,3\nc,3,3,3\n", "agree exactly on every stimulus");
      check_degenerate_panel("mesh,u1,u2,u3\na,3,3,3\nb,5,5,5\nc,1,1,1\n", "agree exactly on every stimulus");
      const char* const spread_csv = "mesh,u1,u2,u3\na,2,3,4\n";
      CHECK(check_degenerate_panel(spread_csv, "informal").get_half_width() == Approx(2));  // clipped to 1 to 5
      const Analysis spread = analyze_text(spread_csv, {.model = model, .screening = screening});
      // t(0.975, 2) / sqrt(3)
      CHECK(spread.get_details<results::RatingDetails>().stimuli[0].ci95_student == Approx(2.4841377));
    }
  }
}

TEST_CASE("the P.910 model never gives one observer all the weight") {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    const int observer_count = 2 + static_cast<int>(seed % 5);
    const Analysis analysis =
        analyze_text(make_consistent_panel_csv(observer_count, seed % 2 == 0 ? 8 : 60, seed), {.model = "p910"});
    for (const results::Rater& rater : analysis.get_details<results::RatingDetails>().observers)
      CHECK(rater.inconsistency.score > 0.05);
  }
  const std::string panel = make_consistent_panel_csv(24, 60);
  const Analysis plain = analyze_text(panel, {.model = "p910"});
  const Analysis joined = analyze_text(panel + "late,s0,5\n", {.model = "p910"});
  check_has_note(joined, "typical weight");
  CHECK(joined.stimuli[1].estimate.score - joined.stimuli[0].estimate.score ==
        Approx(plain.stimuli[1].estimate.score - plain.stimuli[0].estimate.score).epsilon(1e-4));
  CHECK(joined.stimuli[0].estimate.score == Approx(plain.stimuli[0].estimate.score).epsilon(0.01));
}
