#include "analysis/report/plots/axis.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>
#include <ranges>

#include "analysis/report/plots/text_format.h"

namespace meshjury::report {
namespace {

std::string format_tick(double value) {
  const double magnitude = std::abs(value);
  std::string text = magnitude != 0 && (magnitude < 1e-4 || magnitude >= 1e7) ? std::format("{:.4g}", magnitude)
                                                                              : std::format("{:.7g}", magnitude);
  if (text.size() == 5 && text.ends_with("e-05"))
    text = "0.0000" + text.substr(0, 1);  // matches the notation of 0.0001
  if (const auto zero = text.find("e-0"); zero != std::string::npos) text.replace(zero, 3, "e−");
  return (value < 0 ? "−" : "") + text;
}

constexpr double tick_line_height = 12;

double round_up_tick_step(double min_step) {
  const double power = std::pow(10, std::floor(std::log10(min_step)));
  for (const double multiple : {1, 2, 5}) {
    if (multiple * power >= min_step) return multiple * power;
  }
  return 10 * power;
}

}  // namespace

AxisRange::AxisRange(const Axis& axis, const std::vector<double>& values) : axis_(axis) {
  if (!axis.categories.empty()) {
    low_ = -0.5;
    high_ = static_cast<double>(axis.categories.size()) - 0.5;
    return;
  }
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (const std::vector<double>* list : {&values, &axis.included_values}) {
    for (const double value : *list) {
      // The bound keeps the length of the range finite.
      if (const double position = transform_value(value); std::abs(position) < 1e300) {
        low = std::min(low, position);
        high = std::max(high, position);
      }
    }
  }
  if (low > high) return;
  const double magnitude = std::max(std::abs(low), std::abs(high));
  const bool is_degenerate = high - low <= 1e-9 * magnitude || magnitude < 1e-300;
  const double margin = is_degenerate ? (magnitude < 1e-300 ? 1 : 0.1 * magnitude) : 0.05 * (high - low);
  low_ = low - margin;
  high_ = high + margin;
}

double AxisRange::transform_value(double value) const { return axis_.logarithmic ? std::log10(value) : value; }

double AxisRange::normalize_value(double value) const { return (transform_value(value) - low_) / (high_ - low_); }

bool AxisRange::contains_value(double value) const {
  return normalize_value(value) >= 0 && normalize_value(value) <= 1;
}

std::vector<Tick> AxisRange::compute_ticks(int max_tick_count) const {
  std::vector<Tick> ticks;
  ticks.reserve(axis_.categories.size());
  for (const std::string& name : axis_.categories) ticks.push_back({static_cast<double>(ticks.size()), name});
  for (const double value : axis_.ticks) {
    if (contains_value(value)) ticks.push_back({value, format_tick(value)});
  }
  if (ticks.empty() && axis_.logarithmic) ticks = compute_logarithmic_ticks(max_tick_count);
  if (!ticks.empty()) return ticks;

  const double low = axis_.logarithmic ? std::pow(10, low_) : low_;
  const double high = axis_.logarithmic ? std::pow(10, high_) : high_;
  double step = round_up_tick_step((high - low) / std::max(max_tick_count, 3));
  if (std::floor(high / step) - std::ceil(low / step) < 2)
    step = round_up_tick_step(step / 2.6);  // the next smaller one
  if (axis_.integer_ticks) step = std::max(step, 1.0);
  const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step) + 1e-9)));
  const bool use_fixed_notation = decimals <= 5 && step < 1e6;
  for (int i = 0; i <= max_tick_count + 8; ++i) {
    const double value = (std::ceil(low / step) + i) * step;
    if (contains_value(value))
      ticks.push_back({value, use_fixed_notation ? format_fixed(value, decimals) : format_tick(value)});
  }
  return ticks;
}

// Returns no ticks if the range is too short for two logarithmic ticks.
std::vector<Tick> AxisRange::compute_logarithmic_ticks(int max_tick_count) const {
  const double decades = high_ - low_;
  const std::vector<double> multiples = 3 * decades <= max_tick_count   ? std::vector<double>{1, 2, 5}
                                        : 2 * decades <= max_tick_count ? std::vector<double>{1, 3}
                                                                        : std::vector<double>{1};
  const int stride = std::max(1, static_cast<int>(std::ceil(decades / std::max(max_tick_count, 2))));
  std::vector<Tick> ticks;
  for (int decade = static_cast<int>(std::floor(low_)); decade <= high_; decade += stride) {
    for (const double multiple : multiples) {
      if (const double value = multiple * std::pow(10, decade); contains_value(value))
        ticks.push_back({value, format_tick(value)});
    }
  }
  if (ticks.size() < 2) ticks.clear();
  return ticks;
}

XAxisLabels::XAxisLabels(const Axis& axis, const AxisRange& range, double width)
    : title_(elide_middle(axis.label, width + 24, 12)), width_(width) {
  std::vector<Tick> all_ticks = range.compute_ticks(static_cast<int>(std::min(width / 42, 9.0)));
  if (axis.categories.empty()) {
    for (const Tick& tick : all_ticks) label_lines_[tick.label] = {tick.label};
  } else {
    const double pitch = width / static_cast<double>(all_ticks.size());
    // Rotated labels extend to the left of the first tick, where the y axis leaves about 45 units.
    const double max_rotated_width = std::min(130.0, (45 + pitch / 2) / 0.71);
    label_lines_ = wrap_labels(axis.categories, pitch - 6, small_font, 2);
    const auto is_complete = [](const auto& label) {
      const auto is_not_space = [](char c) { return c != ' '; };
      return std::ranges::equal(label.first | std::views::filter(is_not_space),
                                label.second | std::views::join | std::views::filter(is_not_space));
    };
    rotated_ = 2 * (pitch - 6) < max_rotated_width + 30 && !std::ranges::all_of(label_lines_, is_complete);
    if (rotated_) label_lines_ = wrap_labels(axis.categories, max_rotated_width, small_font, 1);
  }
  double widest_label_width = 0;
  double next_free_x = -width;
  for (Tick& tick : all_ticks) {
    tick.value = width * range.normalize_value(tick.value);
    double label_width = 0;
    for (const std::string& line : label_lines_.at(tick.label))
      label_width = std::max(label_width, estimate_text_width(line, small_font));
    const double half = rotated_ ? 8 : label_width / 2 + 2.9;
    if (tick.value - half < next_free_x) continue;
    next_free_x = tick.value + half;
    widest_label_width = std::max(widest_label_width, label_width);
    ticks_.push_back(tick);
  }
  const auto line_count = static_cast<double>(get_max_line_count(label_lines_));
  height_ =
      (rotated_ ? 18 + 0.71 * widest_label_width : 10 + tick_line_height * line_count) + (title_.empty() ? 0 : 18);
}

void XAxisLabels::draw_labels(Canvas& canvas, Point2d left_end, double grid_height) const {
  const double y = left_end.y;
  for (const Tick& tick : ticks_) {
    const double x = left_end.x + tick.value;
    if (grid_height > 0) canvas.draw_line({x, y - grid_height}, {x, y}, {grid_grey});
    canvas.draw_line({x, y}, {x, y + 4}, {secondary_color});
    for (double line_y = y + (rotated_ ? 10 : 13); const std::string& line : label_lines_.at(tick.label)) {
      canvas.draw_text(
          {x, line_y}, line,
          {small_font, rotated_ ? Anchor::end : Anchor::middle, secondary_color, false, rotated_ ? -45.0 : 0});
      line_y += tick_line_height;
    }
  }
  canvas.draw_line(left_end, {left_end.x + width_, y}, {secondary_color});
  canvas.draw_text({left_end.x + width_ / 2, y + height_ - 9}, title_, {12, Anchor::middle});
}

}  // namespace meshjury::report
