#pragma once

#include <vector>

namespace meshjury::gui {

struct RefreshTiming {
  double measured_hz = 0;  ///< the rate of buffer swaps with vsync requested
  bool vsync = false;
  double frame_s = 0;  ///< the frame period: the monitor's, or without vsync the runner's frame limit
};

/// Estimates the timing from swap intervals measured with vsync requested and with it disabled. `nominal_hz` is 0 if
/// unknown.
RefreshTiming estimate_refresh_timing(std::vector<double> synced_intervals_s, std::vector<double> unsynced_intervals_s,
                                      double nominal_hz);

}  // namespace meshjury::gui
