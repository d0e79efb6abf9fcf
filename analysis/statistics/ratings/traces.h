#pragma once

// Slider traces, modelled on BT.500's SSCQE and SDSCE.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "analysis/statistics/ratings/screening.h"
#include "analysis/statistics/ratings/votes.h"

namespace meshjury::statistics {

/// A vote with its time from the start of the presentation.
struct Reading {
  Vote vote;
  double time_s = 0;  ///< from 0 to `max_trace_s`
};

inline constexpr double max_trace_s = 86'400;

/// Votes on time bins. The stimulus indices in `votes` refer to `bins`, which is sorted by stimulus and time.
struct TimeBins {
  struct TimeBin {
    std::uint32_t stimulus = 0;
    double start_s = 0;
  };
  std::vector<TimeBin> bins;
  Votes votes;
};

/// Returns one bin for each half second that has a reading.
TimeBins bin_by_half_second(std::vector<Reading> readings, std::size_t observer_count);

/// Returns each trace's means over complete 10 s segments, omitting the first segment.
TimeBins bin_by_segment(const TimeBins& samples);

/// Returns each trace's mean over its bins, as a vote on the stimulus.
Votes compute_trace_means(const TimeBins& bins, std::size_t stimulus_count);

/// Returns each trace's readings in the second half of its stimulus's duration.
TimeBins select_second_halves(const TimeBins& samples);

struct TraceScreening {
  ExtremeVotes first_step;
  ExtremeVotes second_step;  ///< after each trace is shifted to the panel's mean level
  bool shifted = false;      ///< over 20% of the segments are extreme on one side
  bool inverted = false;     ///< over 10% are extreme in the second step, about evenly on both sides
};

std::vector<TraceScreening> screen_traces(const TimeBins& segments, std::size_t stimulus_count);

}  // namespace meshjury::statistics
