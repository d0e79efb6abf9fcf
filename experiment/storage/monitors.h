#pragma once

#include <optional>

#include "experiment/storage/database.h"

namespace meshjury::experiment {

struct MonitorWidth {
  double width_mm = 0;
  int width_px = 0;
};

/// Returns the monitor of median pixel pitch among the sittings whose recorded size is plausible for a desktop monitor.
std::optional<MonitorWidth> find_median_monitor(const Database& database);

}  // namespace meshjury::experiment
