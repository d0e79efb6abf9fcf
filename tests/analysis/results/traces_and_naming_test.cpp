#include <format>
#include <functional>

#include "analysis/results/naming.h"
#include "analysis/results/traces.h"
#include "core/random.h"
#include "tests/analysis/results/helpers.h"

using namespace meshjury;
using namespace meshjury::test;
using doctest::Approx;

namespace {

std::string make_trace_csv(int observer_count, int first_reading, int last_reading,
                           const std::function<double(int, double)>& get_slider_value) {
  std::string csv = "observer,stimulus,time_s,score\n";
  for (int i = 0; i < observer_count; ++i) {
    for (int k = first_reading; k <= last_reading; ++k)
      csv += std::format("o{},x,{},{}\n", i, k / 2.0, get_slider_value(i, k / 2.0));
  }
  return csv;
}

}  // namespace

TEST_CASE("the first 10 s of a trace and an incomplete last segment are discarded") {
  const auto get_ramp_value = [](int observer, double time_s) { return time_s + 2 * observer; };
  const results::Analysis analysis = analyze_text(make_trace_csv(3, 0, 75, get_ramp_value));
  REQUIRE(analysis.has_details<results::TraceDetails>());
  const results::TracedStimulus& traced = analysis.get_details<results::TraceDetails>().stimuli[0];
  CHECK(traced.curve.size() == 76);
  CHECK(traced.curve[6].estimate.score == 5);
  REQUIRE(traced.segments.size() == 2);
  CHECK(traced.segments[0].time_s == 10);
  CHECK(traced.segments[0].estimate.score == 16.75);
  CHECK(traced.segments[0].estimate.n == 3);
  CHECK(traced.segments[0].estimate.sd == Approx(2));
  CHECK(analysis.stimuli[0].estimate.score == 21.75);
  CHECK(analysis.get_details<results::TraceDetails>().cumulative.back().mean_fraction == 1);

  // The clock may also start with the first reading at 0.5 s.
  CHECK(analyze_text(make_trace_csv(3, 1, 60, get_ramp_value)).stimuli[0].estimate.score == 22.25);
  check_has_note(analyze_text(make_trace_csv(3, 0, 19, get_ramp_value)), "shorter than 20 s");
}

TEST_CASE("the two steps find a shifted and an inverted observer") {
  Random random(2);
  std::vector<double> noise_offsets(24 * 61);
  for (double& noise_offset : noise_offsets) noise_offset = random.draw_uniform(-6, 6);
  const auto get_slider_value = [&](int observer, double time_s) {
    const int segment = static_cast<int>(time_s / 10);
    const double oscillation = segment % 2 == 0 ? 4.5 : -4.5;
    if (observer == 0) return 62 + oscillation;
    if (observer == 1 && segment < 17) return 50 - 1.4 * oscillation;
    return 50 + oscillation + noise_offsets[61 * observer + segment];
  };
  const std::string csv = make_trace_csv(24, 0, 1219, get_slider_value);
  const results::Analysis analysis = analyze_text(csv);
  check_contains(analysis.observers[0].reason, "shifted");
  check_contains(analysis.observers[1].reason, "against the panel");
  CHECK(analysis.stimuli[0].estimate.n == 22);
  CHECK(analysis.get_details<results::TraceDetails>().stimuli[0].before_screening.n == 24);
}

TEST_CASE("naming gives the times of correct answers and the error rate, per condition") {
  const results::Analysis analysis = analyze_text(
      "observer,stimulus,content,time_s,correct,factor_keep\n"
      "u1,cat-a,cat,1.0,1,0.5\nu1,dog-b,dog,3.0,1,0.05\nu2,cat-b,cat,0.4,0,0.05\nu2,dog-a,dog,2.0,1,0.5\n"
      "u3,cat-a,cat,,1,0.5\nu3,dog-b,dog,,0,0.05\n");
  const results::Grouping& keep = require_grouping(analysis, "keep");
  const std::vector<results::NamingCounts>& counts =
      analysis.get_details<results::NamingDetails>().groups[&keep - analysis.groupings.data()];
  CHECK(keep.groups[0].name == "0.05");
  CHECK(keep.groups[0].estimate.score == 3);
  CHECK(counts[0].error_rate.score == Approx(2.0 / 3));
  CHECK(keep.groups[1].estimate.score == 1.5);
  CHECK(keep.groups[1].estimate.sd == Approx(std::sqrt(0.5)));
  CHECK(counts[1].error_count == 0);
  check_has_note(analysis, "No usable response is left for cat-b");
}
