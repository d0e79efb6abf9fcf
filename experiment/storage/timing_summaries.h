#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "experiment/storage/database.h"

namespace meshjury::experiment {

struct TrialTiming {
  std::string observer;
  std::size_t position = 0;            ///< in the observer's plan, from 1
  std::optional<double> max_error_ms;  ///< in the duration of a phase that showed stimuli; unset if interrupted
  std::optional<double> dropped_percent;
};

struct TimingTotals {
  std::size_t trial_count = 0;
  std::size_t trials_with_drops_count = 0;
  std::size_t dropped_frame_count = 0;
  std::size_t scheduled_frame_count = 0;  ///< drawn and dropped
  std::optional<double> max_error_ms;
  std::size_t interrupted_count = 0;
  std::size_t delayed_count = 0;
  std::size_t timed_out_count = 0;
};

/// The timing of one sitting, or of all sittings on one display.
struct DisplayTiming {
  std::string observer;  ///< empty if sittings are pooled
  std::size_t sitting_count = 0;
  std::string monitor;
  std::optional<double> nominal_hz;
  std::optional<double> measured_hz;  ///< unset without vsync, where the stored rate is that of the drawing loop
  bool has_vsync = false;
  std::size_t trial_count = 0;
  std::optional<double> frame_count;  ///< both unset if no phase was recorded
  std::optional<double> dropped_frame_count;
  std::optional<double> max_error_ms;
  std::size_t interrupted_count = 0;
  std::size_t delayed_count = 0;
};

enum class TimingGrouping { by_sitting, by_display };

/// The order is by position and then by the measurements, so it does not reveal the order of the sittings.
std::vector<TrialTiming> query_trial_timings(const Database& database);

TimingTotals query_timing_totals(const Database& database);

/// Sittings are ordered by their start, and displays by monitor, rate and vsync.
std::vector<DisplayTiming> query_display_timings(const Database& database, TimingGrouping grouping);

}  // namespace meshjury::experiment
