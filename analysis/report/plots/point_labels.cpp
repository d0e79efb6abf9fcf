#include "analysis/report/plots/point_labels.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/report/plots/text_format.h"

namespace meshjury::report {

std::optional<Rectangle2d> LabelPlacer::place_label(Point2d point, double width, double height) {
  constexpr std::array<Point2d, 8> directions{{{1, 0}, {-1, 0}, {0, -1}, {0, 1}, {1, -1}, {1, 1}, {-1, -1}, {-1, 1}}};
  for (const double distance : {7, 18, 32}) {
    for (const Point2d& direction : directions) {
      const double gap = distance / std::hypot(direction.x, direction.y);
      const double left = point.x + direction.x * (gap + width / 2) - width / 2;
      const double top = point.y + direction.y * (gap + height / 2) - height / 2;
      const Rectangle2d box{left, top, left + width, top + height};
      const bool inside =
          left >= bounds_.left && top >= bounds_.top && box.right <= bounds_.right && box.bottom <= bounds_.bottom;
      if (inside &&
          std::ranges::none_of(obstacles_, [&](const Rectangle2d& other) { return box.overlaps_rectangle(other); })) {
        add_obstacle(box);
        return box;
      }
    }
  }
  return std::nullopt;
}

void draw_point_label(Canvas& canvas, LabelPlacer& placer, Point2d point, std::string_view label) {
  constexpr double size = point_label_font;
  const std::optional<Rectangle2d> box = placer.place_label(point, estimate_text_width(label, size), size + 1);
  if (!box) return;
  const Point2d nearest{std::clamp(point.x, box->left, box->right), std::clamp(point.y, box->top, box->bottom)};
  if (std::hypot(nearest.x - point.x, nearest.y - point.y) > 10) canvas.draw_line(point, nearest, {grey, 0.7});
  canvas.draw_text({(box->left + box->right) / 2, (box->top + box->bottom) / 2}, label, {size, Anchor::middle});
}

}  // namespace meshjury::report
