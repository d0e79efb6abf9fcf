#include "analysis/report/plots/legend.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <vector>

#include "analysis/report/plots/label_set.h"
#include "analysis/report/plots/text_format.h"

namespace meshjury::report {

double draw_legend(Canvas& canvas, std::span<const LegendEntry> entries, Point2d corner, double width,
                   std::string_view title) {
  constexpr double row_height = 18;
  std::set<std::string> listed;
  Point2d position{corner.x, corner.y + row_height / 2};
  const ShortLabels names = shorten_labels(
      entries | std::views::transform(&LegendEntry::name) | std::ranges::to<std::vector>(), width - 35, 12);
  if (!title.empty() && measure_widest_label(names, 12) > 0) {
    const std::string text = elide_middle(title, width, 13);
    canvas.draw_text(position, text, {.bold = true});
    position.x += estimate_text_width(text, 13) + 12;
  }
  for (const LegendEntry& entry : entries) {
    if (entry.name.empty() || !listed.insert(entry.name).second) continue;
    const std::string& name = names.at(entry.name);
    const double symbol = entry.line ? 30 : 12;
    const double length = symbol + 5 + estimate_text_width(name, 12);
    if (position.x > corner.x && position.x + length > corner.x + width) position = {corner.x, position.y + row_height};
    if (!entry.swatch.empty()) {
      canvas.draw_rectangle({position.x, position.y - 6}, 12, 12, entry.swatch);
    } else {
      if (entry.line)
        canvas.draw_line(position, {position.x + symbol, position.y},
                         {get_palette_color(entry.palette_index), 1.6, entry.hollow, 1, entry.dash_index});
      if (entry.marker)
        canvas.draw_marker({position.x + symbol / 2, position.y}, {entry.palette_index, 3.8, entry.hollow});
    }
    canvas.draw_text({position.x + symbol + 5, position.y}, name);
    position.x += length + 16;
  }
  return listed.empty() ? 0 : position.y + row_height / 2 + 6 - corner.y;
}

std::string ColorScale::get_color(double value) const {
  const double fraction = high > low ? std::round(32 * std::clamp((value - low) / (high - low), 0.0, 1.0)) / 32 : 0;
  return (diverging ? get_diverging_color : get_sequential_color)(reversed ? 1 - fraction : fraction);
}

double draw_color_bar(Canvas& canvas, const ColorScale& scale, Point2d corner) {
  constexpr int step_count = 33;
  constexpr double step_width = color_bar_width / step_count;
  canvas.draw_text({corner.x, corner.y + 8}, scale.label);
  for (int step = 0; step < step_count; ++step) {
    // Each rectangle extends under the next, so that no seam is visible.
    canvas.draw_rectangle({corner.x + step * step_width, corner.y + 19}, step_width * (step + 1 < step_count ? 1.5 : 1),
                          10, scale.get_color(std::lerp(scale.low, scale.high, step / (step_count - 1.0))));
  }
  for (const Anchor anchor : {Anchor::start, Anchor::middle, Anchor::end}) {
    const double fraction = static_cast<int>(anchor) / 2.0;
    const double value = std::lerp(scale.low, scale.high, fraction);
    canvas.draw_text({corner.x + fraction * color_bar_width, corner.y + 39},
                     value == std::round(value) ? format_fixed(value, 0) : format_significant(value),
                     {small_font, anchor, secondary_color});
  }
  return 48;
}

}  // namespace meshjury::report
