#pragma once

#include <string>
#include <vector>

#include "analysis/report/plots/axis.h"
#include "analysis/statistics/basic/descriptive.h"

namespace meshjury::report {

struct IntervalRow {
  std::string label;
  statistics::Estimate estimate;
  PaletteIndex palette_index = 0;
  std::string legend_name;  ///< for the legend; may be empty
};

struct IntervalPanel {
  std::string title;
  std::vector<IntervalRow> rows;
};

/// Draws one labelled row for each estimate, with its interval. All panels use `axis`, with dashed lines at `rules`.
Drawing draw_intervals(const std::vector<IntervalPanel>& panels, const Axis& axis,
                       const std::vector<double>& rules = {});

}  // namespace meshjury::report
