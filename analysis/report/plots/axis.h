#pragma once

#include <string>
#include <vector>

#include "analysis/report/plots/canvas.h"
#include "analysis/report/plots/label_set.h"

namespace meshjury::report {

struct Axis {
  std::string label;
  std::vector<double> included_values;  ///< values that the range includes even if the data do not
  bool logarithmic = false;             ///< values that are not positive are then left out
  std::vector<std::string> categories;  ///< if any, they name the values 0, 1, 2, ...
  std::vector<double> ticks;            ///< if empty, round numbers are chosen
  bool integer_ticks = false;
};

struct Tick {
  double value = 0;
  std::string label;
};

/// An axis fitted to its data. Any values give a usable range: none, all equal, NaN or infinite.
class AxisRange {
 public:
  AxisRange(const Axis& axis, const std::vector<double>& values);

  [[nodiscard]] bool contains_value(double value) const;
  /// Returns the relative position of `value`, which is in [0, 1] if the range contains it.
  [[nodiscard]] double normalize_value(double value) const;
  /// Returns at most about `max_tick_count` ticks, unless the axis specifies its ticks.
  [[nodiscard]] std::vector<Tick> compute_ticks(int max_tick_count) const;

 private:
  [[nodiscard]] double transform_value(double value) const;
  [[nodiscard]] std::vector<Tick> compute_logarithmic_ticks(int max_tick_count) const;

  Axis axis_;
  double low_ = 0;  // both bounds are log10 values on a logarithmic axis
  double high_ = 1;
};

/// The ticks and labels of a horizontal axis of length `width`. Labels never overlap: category names are wrapped or
/// rotated if necessary, and labels that still collide are skipped.
class XAxisLabels {
 public:
  XAxisLabels(const Axis& axis, const AxisRange& range, double width);

  [[nodiscard]] double get_height() const { return height_; }
  /// Draws the axis, with a grid line of `grid_height` above each tick.
  void draw_labels(Canvas& canvas, Point2d left_end, double grid_height) const;

 private:
  std::vector<Tick> ticks_;  // their values are distances from the left end
  WrappedLabels label_lines_;
  std::string title_;
  double width_;
  double height_ = 0;
  bool rotated_ = false;
};

}  // namespace meshjury::report
