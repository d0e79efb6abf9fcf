#include "src/gui/refresh.h"

#include <algorithm>
#include <cmath>

namespace meshjury::gui {

RefreshTiming estimate_refresh_timing(std::vector<double> synced_intervals_s, std::vector<double> unsynced_intervals_s,
                                      double nominal_hz) {
  constexpr double max_monitor_hz = 600;
  constexpr double default_hz = 60;
  std::sort(synced_intervals_s.begin(), synced_intervals_s.end());
  std::sort(unsynced_intervals_s.begin(), unsynced_intervals_s.end());
  const std::size_t count = synced_intervals_s.size();
  const double median_s = synced_intervals_s[count / 2];
  const double measured_hz = 1 / median_s;

  const bool steady = synced_intervals_s[count * 3 / 4] - synced_intervals_s[count / 4] < 0.15 * median_s;
  // A slow renderer is steady too, but no faster with vsync off. A driver that forces vsync on gives the nominal rate.
  const bool blocks_on_swap = unsynced_intervals_s[unsynced_intervals_s.size() / 2] < median_s / 2;
  const bool matches_nominal = std::abs(measured_hz - nominal_hz) < 0.05 * nominal_hz;
  const bool vsync = measured_hz < max_monitor_hz && (matches_nominal || (steady && blocks_on_swap));
  if (vsync) return {measured_hz, true, median_s};
  return {measured_hz, false, 1 / (nominal_hz > 0 ? nominal_hz : default_hz)};
}

}  // namespace meshjury::gui
