#pragma once

#include <string>
#include <vector>

#include "analysis/report/plots/legend.h"

namespace meshjury::report {

struct HeatMap {
  std::vector<std::string> rows;  ///< row labels, which are drawn only if all fit
  std::vector<std::string> columns;
  std::vector<double> values;          ///< row by row; NaN is left blank
  std::vector<std::string> texts;      ///< empty, or parallel to `values`
  std::vector<bool> highlighted_rows;  ///< empty, or parallel to `rows`
  ColorScale scale;
  std::string title;
  std::string row_title;
  std::string column_title;
};

/// Draws `maps` side by side, with square cells where the page allows. Below them is `legend` or, if that is empty, the
/// first map's colour scale.
Drawing draw_heat_maps(const std::vector<HeatMap>& maps, const std::vector<LegendEntry>& legend = {});

}  // namespace meshjury::report
