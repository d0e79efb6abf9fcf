#pragma once

#include <optional>
#include <vector>

#include "analysis/report/plots/canvas.h"

namespace meshjury::report {

struct Rectangle2d {
  double left = 0, top = 0, right = 0, bottom = 0;

  [[nodiscard]] bool overlaps_rectangle(const Rectangle2d& other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }
};

/// Places point labels greedily, in call order, so that they do not overlap.
class LabelPlacer {
 public:
  explicit LabelPlacer(Rectangle2d bounds) : bounds_(bounds) {}

  void add_obstacle(Rectangle2d box) { obstacles_.push_back(box); }
  void add_obstacle(Point2d point) {
    add_obstacle(Rectangle2d{point.x - 4.5, point.y - 4.5, point.x + 4.5, point.y + 4.5});
  }

  /// Returns the nearest free rectangle within the bounds, or nullopt if there is none.
  std::optional<Rectangle2d> place_label(Point2d point, double width, double height);

 private:
  Rectangle2d bounds_;
  std::vector<Rectangle2d> obstacles_;
};

inline constexpr double point_label_font = 10.5;

/// Draws nothing if no position is free. A label that is not adjacent to its point gets a leader line.
void draw_point_label(Canvas& canvas, LabelPlacer& placer, Point2d point, std::string_view label);

}  // namespace meshjury::report
