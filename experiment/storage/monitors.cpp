#include "experiment/storage/monitors.h"

#include <vector>

namespace meshjury::experiment {

std::optional<MonitorWidth> find_median_monitor(const Database& database) {
  // A display may report 0, or an aspect ratio such as 160 by 90 mm. A television or projector is not seen from 60 cm.
  const TextTable monitors = database.query_table(
      "SELECT width_mm, width_px FROM sittings WHERE id IN (SELECT sitting FROM trials) "
      "AND max(width_mm, height_mm) BETWEEN 200 AND 900 AND width_px > 0 "
      "AND 1.0 * width_mm * height_px / (height_mm * width_px) BETWEEN 0.9 AND 1.1 "
      "ORDER BY 1.0 * width_px / width_mm");
  if (monitors.rows.empty()) return {};
  const std::vector<Cell>& median = monitors.rows[monitors.rows.size() / 2];
  return MonitorWidth{cell_to_double(median[0]), static_cast<int>(cell_to_size(median[1]))};
}

}  // namespace meshjury::experiment
