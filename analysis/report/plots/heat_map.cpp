#include "analysis/report/plots/heat_map.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>
#include <vector>

#include "analysis/report/plots/label_set.h"
#include "analysis/report/plots/text_format.h"

namespace meshjury::report {
namespace {

constexpr double cell_font = 10;

// The labels of all maps of a figure.
struct HeatMapLabels {
  ShortLabels titles;
  ShortLabels rows;
  ShortLabels columns;
};

HeatMapLabels shorten_heat_map_labels(const std::vector<HeatMap>& maps) {
  std::vector<std::string> titles;
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  for (const HeatMap& map : maps) {
    titles.push_back(map.title);
    rows.insert(rows.end(), map.rows.begin(), map.rows.end());
    columns.insert(columns.end(), map.columns.begin(), map.columns.end());
  }
  const double label_width = maps.size() == 1 ? 240 : 170;
  return {shorten_labels(titles, maps.size() == 1 ? 500 : 240, 13), shorten_labels(rows, label_width, cell_font),
          shorten_labels(columns, label_width, cell_font)};
}

void draw_cells(Canvas& canvas, const HeatMap& map, Point2d corner, Point2d cell) {
  const bool gaps = std::min(cell.x, cell.y) >= 8;
  const double width = gaps ? 1 - 1 / cell.x : 1;
  const double height = gaps ? 1 - 1 / cell.y : 1;
  GridShape grid{corner, cell, {width, height}};
  for (std::size_t i = 0; i < map.values.size(); ++i) {
    if (!std::isfinite(map.values[i])) continue;
    grid.cells_by_color[map.scale.get_color(map.values[i])].push_back(
        {static_cast<int>(i % map.columns.size()), static_cast<int>(i / map.columns.size())});
  }
  canvas.draw_grid(std::move(grid));

  for (std::size_t i = 0; i < map.texts.size(); ++i) {
    if (estimate_text_width(map.texts[i], cell_font) > cell.x - 2 || cell.y < cell_font) continue;
    const bool on_dark = std::abs(2 * (map.values[i] - map.scale.low) / (map.scale.high - map.scale.low) - 1) > 0.75;
    const std::size_t row = i / map.columns.size();
    canvas.draw_text({corner.x + (static_cast<double>(i % map.columns.size()) + width / 2) * cell.x,
                      corner.y + (static_cast<double>(row) + height / 2) * cell.y},
                     map.texts[i], {cell_font, Anchor::middle, on_dark ? white : foreground_color});
  }
}

Drawing draw_heat_map(const HeatMap& map, const HeatMapLabels& labels, bool is_only_map) {
  if (map.values.empty()) return {};
  const auto row_count = static_cast<double>(map.rows.size());
  const auto column_count = static_cast<double>(map.columns.size());
  const double max_cell_size = is_only_map && std::max(row_count, column_count) <= 10 ? 30 : 22;
  const bool row_labels = row_count <= 60;
  const double left =
      (map.row_title.empty() ? 0 : 20) + (row_labels ? 1.1 * measure_widest_label(labels.rows, cell_font) : 0) + 8;
  const double cell_width = std::min(max_cell_size, (full_width - left - 4) / column_count);
  const Point2d cell{cell_width,
                     row_labels ? std::clamp(cell_width, 11.5, std::max(11.5, 560 / row_count)) : 480 / row_count};
  const double grid_width = column_count * cell.x;

  Canvas canvas;
  const std::string& title = labels.titles.at(map.title);
  const double width = std::min(full_width, left + 4 +
                                                std::max({grid_width, estimate_text_width(map.column_title, 12),
                                                          measure_widest_label(labels.titles, 13), 110.0}));
  const double top = map.title.empty() ? 4 : 22;
  canvas.draw_text({left, 9}, title, {12, Anchor::start, foreground_color, true});
  draw_cells(canvas, map, {left, top}, cell);
  for (std::size_t row = 0; row_labels && row < map.rows.size(); ++row) {
    const bool highlighted = !map.highlighted_rows.empty() && map.highlighted_rows[row];
    canvas.draw_text({left - 6, top + (static_cast<double>(row) + 0.5) * cell.y}, labels.rows.at(map.rows[row]),
                     {cell_font, Anchor::end, highlighted ? "#a33f00" : foreground_color, highlighted});
  }
  canvas.draw_text({8, top + row_count * cell.y / 2}, map.row_title,
                   {12, Anchor::middle, foreground_color, false, -90});

  double bottom = top + row_count * cell.y + 4;
  if (cell.x >= cell_font + 1) {
    const double widest = measure_widest_label(labels.columns, cell_font);
    const bool upright = widest <= cell.x - 3;
    for (std::size_t column = 0; column < map.columns.size(); ++column) {
      canvas.draw_text(
          {left + (static_cast<double>(column) + 0.5) * cell.x, bottom + (upright ? 6 : 1)},
          labels.columns.at(map.columns[column]),
          {cell_font, upright ? Anchor::middle : Anchor::end, foreground_color, false, upright ? 0 : -90.0});
    }
    bottom += upright ? 16 : widest + 5;
  }
  if (!map.column_title.empty()) {
    canvas.draw_text({left, bottom + 8}, map.column_title);
    bottom += 22;
  }
  return canvas.finish_drawing(width, bottom);
}

}  // namespace

Drawing draw_heat_maps(const std::vector<HeatMap>& maps, const std::vector<LegendEntry>& legend) {
  const HeatMapLabels labels = shorten_heat_map_labels(maps);
  Drawing combined = arrange_in_rows(
      maps | std::views::transform([&](const HeatMap& map) { return draw_heat_map(map, labels, maps.size() == 1); }) |
      std::ranges::to<std::vector>());
  if (combined.elements.empty()) return {};
  const double width = std::max(combined.width, 440.0);
  const Point2d corner{2, combined.height + 6};
  Canvas canvas;
  canvas.insert_drawing({}, std::move(combined));
  const double legend_height =
      legend.empty() ? draw_color_bar(canvas, maps.front().scale, corner) : draw_legend(canvas, legend, corner, width);
  return canvas.finish_drawing(width, corner.y + legend_height);
}

}  // namespace meshjury::report
