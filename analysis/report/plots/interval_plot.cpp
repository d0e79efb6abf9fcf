#include "analysis/report/plots/interval_plot.h"

#include <algorithm>

#include "analysis/report/plots/label_set.h"
#include "analysis/report/plots/legend.h"
#include "analysis/report/plots/text_format.h"

namespace meshjury::report {
namespace {

constexpr double interval_row_height = 17;

void draw_interval_row(Canvas& canvas, const IntervalRow& row, const AxisRange& range, Point2d left_end, double width) {
  const statistics::Estimate& estimate = row.estimate;
  const auto map_value = [&](double value) {
    return Point2d{left_end.x + width * range.normalize_value(value), left_end.y};
  };
  if (!range.contains_value(estimate.score)) {
    canvas.draw_text({left_end.x + 4, left_end.y}, "not determined", {small_font, Anchor::start, secondary_color});
    return;
  }
  if (range.contains_value(estimate.ci95_low) && range.contains_value(estimate.ci95_high)) {
    canvas.draw_line(map_value(estimate.ci95_low), map_value(estimate.ci95_high),
                     {get_palette_color(row.palette_index), 1.6});
  }
  canvas.draw_marker(map_value(estimate.score), {row.palette_index},
                     row.label + ": " + format_significant(estimate.score));
}

}  // namespace

Drawing draw_intervals(const std::vector<IntervalPanel>& panels, const Axis& axis, const std::vector<double>& rules) {
  std::vector<double> values;
  std::vector<LegendEntry> legend;
  std::vector<std::string> row_names;
  std::vector<std::string> panel_titles;
  double label_width = 0;
  for (const IntervalPanel& panel : panels) {
    panel_titles.push_back(panel.title);
    for (const IntervalRow& row : panel.rows) {
      row_names.push_back(row.label);
      values.insert(values.end(), {row.estimate.score, row.estimate.ci95_low, row.estimate.ci95_high});
      legend.push_back({row.legend_name, row.palette_index});
      label_width = std::max(label_width, estimate_text_width(row.label, small_font));
    }
  }
  const AxisRange range(axis, values);
  const std::size_t column_count = panels.size() == 1                                             ? 1
                                   : panels.size() == 2 || panels.size() == 4 || label_width > 90 ? 2
                                                                                                  : 3;
  const ShortLabels row_labels = shorten_labels(row_names, column_count == 1 ? full_width - 430 : 220, small_font);
  label_width = measure_widest_label(row_labels, small_font);
  const double width = column_count == 1 ? label_width + 430 : full_width;
  const double pitch = width / static_cast<double>(column_count);
  const double plot_width = pitch - label_width - 30;
  const XAxisLabels labels(axis, range, plot_width);
  const ShortLabels titles = shorten_labels(panel_titles, plot_width + 18, 13);

  Canvas canvas;
  double top = draw_legend(canvas, legend, {label_width + 10, 0}, width - label_width - 10);
  double bottom = top;
  for (std::size_t i = 0; i < panels.size(); ++i) {
    const IntervalPanel& panel = panels[i];
    if (i > 0 && i % column_count == 0) top = bottom + 12;
    const double left = static_cast<double>(i % column_count) * pitch + label_width + 10;
    canvas.draw_text({left, top + 9}, titles.at(panel.title), {12, Anchor::start, foreground_color, true});
    const double rows_top = top + (panel.title.empty() ? 2 : 20);
    const double height = static_cast<double>(panel.rows.size()) * interval_row_height + 6;
    labels.draw_labels(canvas, {left, rows_top + height}, height);
    for (const double rule : rules) {
      const double x = left + plot_width * range.normalize_value(rule);
      if (range.contains_value(rule))
        canvas.draw_line({x, rows_top}, {x, rows_top + height}, {secondary_color, 1, true});
    }
    double y = rows_top + 3 + interval_row_height / 2;
    for (const IntervalRow& row : panel.rows) {
      canvas.draw_text({left - 7, y}, row_labels.at(row.label), {small_font, Anchor::end});
      canvas.draw_line({left, y}, {left + plot_width, y}, {grid_grey, 0.6});
      draw_interval_row(canvas, row, range, {left, y}, plot_width);
      y += interval_row_height;
    }
    bottom = std::max(bottom, rows_top + height + labels.get_height());
  }
  return canvas.finish_drawing(width, bottom + 2);
}

}  // namespace meshjury::report
