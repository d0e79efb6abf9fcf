#include "analysis/report/plots/image_grid.h"

#include <algorithm>
#include <string_view>

#include "analysis/report/plots/label_set.h"

namespace meshjury::report {

Drawing draw_image_grid(const std::vector<TileGroup>& groups, std::size_t column_count,
                        const std::optional<ColorScale>& scale) {
  constexpr double gap = 6;
  const double pitch = std::min(160.0, (full_width + gap) / static_cast<double>(column_count));
  const double side = pitch - gap;
  const double font = side < 100 ? 10 : small_font;
  const double width = std::max(static_cast<double>(column_count) * pitch - gap, scale ? 380.0 : 0.0);
  std::vector<std::string> all_headings;
  std::vector<std::string> all_labels;
  std::vector<std::string> all_remarks;
  for (const TileGroup& group : groups) {
    all_headings.push_back(group.heading);
    for (const Tile& tile : group.tiles) {
      all_labels.push_back(tile.label);
      all_remarks.push_back(tile.remark);
    }
  }
  const ShortLabels headings = shorten_labels(all_headings, width, 13);
  const WrappedLabels labels = wrap_labels(all_labels, side, font, 3);
  const WrappedLabels remarks = wrap_labels(all_remarks, side, font, 3);
  constexpr double line_height = 13;

  Canvas canvas;
  double top = 0;
  for (const TileGroup& group : groups) {
    canvas.draw_text({0, top + 9}, headings.at(group.heading), {12, Anchor::start, foreground_color, true});
    if (!group.heading.empty()) top += 21;
    double row_bottom = top;
    for (std::size_t i = 0; i < group.tiles.size(); ++i) {
      const Tile& tile = group.tiles[i];
      const double left = static_cast<double>(i % column_count) * pitch;
      if (tile.image.empty()) {
        canvas.draw_rectangle({left, top}, side, side, "#f4f5f7");
        canvas.draw_text({left + side / 2, top + side / 2}, "no picture", {font, Anchor::middle, secondary_color});
      } else {
        canvas.draw_image({left, top}, side, tile.image);
      }
      double y = top + side + 10;
      const auto draw_lines = [&](const std::vector<std::string>& lines, std::string_view color) {
        for (const std::string& line : lines) {
          canvas.draw_text({left + side / 2, y}, line, {font, Anchor::middle, color});
          y += line_height;
        }
      };
      draw_lines(labels.at(tile.label), foreground_color);
      draw_lines(remarks.at(tile.remark), secondary_color);
      row_bottom = std::max(row_bottom, y + 1);
      if ((i + 1) % column_count == 0 || i + 1 == group.tiles.size()) top = row_bottom;
    }
  }
  if (scale) top += draw_color_bar(canvas, *scale, {0, top});
  return canvas.finish_drawing(width, top);
}

}  // namespace meshjury::report
