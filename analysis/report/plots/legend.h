#pragma once

#include <span>
#include <string>
#include <string_view>

#include "analysis/report/plots/canvas.h"

namespace meshjury::report {

struct LegendEntry {
  std::string name;
  PaletteIndex palette_index = 0;
  bool marker = true;
  bool line = false;
  bool hollow = false;  ///< a hollow marker, a dashed line
  std::string swatch;   ///< if not empty, the colour of a square that replaces the marker
  int dash_index = 0;
};

/// Draws `title` and `entries` in as many rows as needed, listing a repeated name once. Returns the height used.
double draw_legend(Canvas& canvas, std::span<const LegendEntry> entries, Point2d corner, double width,
                   std::string_view title = {});

struct ColorScale {
  std::string label;
  double low = 0;
  double high = 1;
  bool diverging = false;
  bool reversed = false;

  /// Returns the colour of `value`, quantised to 32 steps and clamped to the range.
  [[nodiscard]] std::string get_color(double value) const;
};

inline constexpr double color_bar_width = 260;

/// Returns the height used.
double draw_color_bar(Canvas& canvas, const ColorScale& scale, Point2d corner);

}  // namespace meshjury::report
