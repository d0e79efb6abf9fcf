#pragma once

#include <string_view>
#include <vector>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/tables/table.h"

namespace meshjury::results {

using statistics::Estimate;
using statistics::undefined;

struct Analysis;
struct Options;

/// The retained observers' mean at `time_s`, or over the 10 s segment that starts then.
struct TracePoint {
  double time_s = 0;
  Estimate estimate;
};

struct TracedStimulus {
  std::vector<TracePoint> curve;
  std::vector<TracePoint> segments;
  Estimate before_screening;
};

/// The fraction of all segments whose mean, or interval bound, is at most `score`.
struct CumulativeFraction {
  double score = 0;
  double mean_fraction = 0;
  double ci95_low_fraction = 0;
  double ci95_high_fraction = 0;
};

/// The counts of the two screening steps.
struct TraceScreeningCounts {
  std::size_t segment_count = 0;
  std::size_t above_count = 0;
  std::size_t below_count = 0;
  std::size_t centred_above_count = 0;
  std::size_t centred_below_count = 0;
};

struct TraceDetails {
  static constexpr std::string_view kind_name = "traces";

  std::vector<TracedStimulus> stimuli;          ///< parallel to Analysis::stimuli
  std::vector<TraceScreeningCounts> observers;  ///< parallel to Analysis::observers
  std::vector<CumulativeFraction> cumulative;
};

void analyze_traces(const tables::Table& table, const Options& options, Analysis& analysis);

}  // namespace meshjury::results
