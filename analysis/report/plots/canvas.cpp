#include "analysis/report/plots/canvas.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <utility>

#include "analysis/metrics/error_map.h"
#include "analysis/report/plots/text_format.h"

namespace meshjury::report {
namespace {

std::vector<double> get_dash_lengths(const StrokeStyle& stroke) {
  if (stroke.dashed) return {4, 3};
  switch (stroke.dash_index % 5) {
    case 1:
      return {7, 3};
    case 2:
      return {1.6, 2.4};
    case 3:
      return {7, 2.5, 1.6, 2.5};
    case 4:
      return {12, 4};
    default:
      return {};
  }
}

std::string format_hex_color(double red, double green, double blue) {
  return std::format("#{:02x}{:02x}{:02x}", std::lround(red), std::lround(green), std::lround(blue));
}

// The shapes are scaled to the same visual weight as a circle of radius 1.
std::vector<Point2d> get_marker_vertices(PaletteIndex palette_index) {
  switch (palette_index % 5) {
    case 1:
      return {{-0.9, -0.9}, {0.9, -0.9}, {0.9, 0.9}, {-0.9, 0.9}};
    case 2:
      return {{0, -1.3}, {1.2, 0.85}, {-1.2, 0.85}};
    case 3:
      return {{0, -1.3}, {1.2, 0}, {0, 1.3}, {-1.2, 0}};
    case 4:
      return {{0, 1.3}, {1.2, -0.85}, {-1.2, -0.85}};
    default:
      return {};
  }
}

}  // namespace

Drawing frame_drawing(Drawing drawing, std::string_view origin_label) {
  const double top_margin = origin_label.empty() ? 0 : 18;
  const double width = std::ceil(std::max(drawing.width, estimate_text_width(origin_label, small_font) + 12));
  const double height = std::ceil(drawing.height + top_margin);
  Canvas canvas;
  canvas.draw_rectangle({}, width, height, white);
  canvas.draw_text({width - 2, 8}, origin_label, {10.5, Anchor::end, "#a33f00", true});
  canvas.insert_drawing({0, top_margin}, std::move(drawing));
  return canvas.finish_drawing(width, height);
}

Drawing arrange_in_rows(std::vector<Drawing> drawings) {
  constexpr double gap = 22;
  double pitch = 0;
  for (const Drawing& drawing : drawings) pitch = std::max(pitch, drawing.width);
  Canvas canvas;
  Point2d size;
  Point2d position;
  for (Drawing& drawing : drawings) {
    if (drawing.elements.empty()) continue;
    if (position.x > 0 && position.x + drawing.width > full_width) position = {0, size.y + gap};
    size = {std::max(size.x, position.x + drawing.width), std::max(size.y, position.y + drawing.height)};
    canvas.insert_drawing(position, std::move(drawing));
    position.x += pitch + gap;
  }
  return canvas.finish_drawing(size.x, size.y);
}

std::string_view get_palette_color(PaletteIndex palette_index) {
  constexpr std::array<std::string_view, 7> palette{"#0072b2", "#d55e00", "#009e73",       "#cc79a7",
                                                    "#e69f00", "#56b4e9", foreground_color};
  return palette_index < 0 ? grey : palette[static_cast<std::size_t>(palette_index) % palette.size()];
}

std::string get_sequential_color(double fraction) {
  const stimuli::Color color = metrics::get_ramp_color(fraction);
  return format_hex_color(255 * color.r, 255 * color.g, 255 * color.b);
}

std::string get_diverging_color(double fraction) {
  const double strength = std::min(1.0, std::abs(2 * fraction - 1));
  const auto end = fraction < 0.5 ? std::array{213, 94, 0} : std::array{0, 114, 178};
  const auto mix_channel = [&](std::size_t channel) { return 234 + (end[channel] - 234) * strength; };
  return format_hex_color(mix_channel(0), mix_channel(1), mix_channel(2));
}

void Canvas::draw_text(Point2d position, std::string_view text, const Font& font) {
  if (text.empty()) return;
  // Vector editors ignore SVG's dominant-baseline, so the baseline offset is computed here.
  elements_.push_back({TextShape{position, 0.35 * font.size, normalize_text(text), font.size, font.anchor,
                                 std::string(font.color), font.bold, font.angle_deg}});
}

void Canvas::draw_line(Point2d from, Point2d to, const StrokeStyle& stroke) {
  draw_polyline(std::array{from, to}, stroke);
}

void Canvas::draw_polyline(std::span<const Point2d> points, const StrokeStyle& stroke) {
  if (points.size() < 2) return;
  elements_.push_back({PathShape{{points.begin(), points.end()},
                                 {.stroke_color = std::string(stroke.color),
                                  .stroke_opacity = stroke.opacity,
                                  .stroke_width = stroke.width,
                                  .dash_lengths = get_dash_lengths(stroke)}}});
}

void Canvas::draw_polygon(std::span<const Point2d> outline, std::string_view color, double opacity) {
  if (outline.size() < 3) return;
  elements_.push_back({PathShape{{outline.begin(), outline.end()}, {std::string(color), opacity}}});
}

void Canvas::draw_rectangle(Point2d corner, double width, double height, std::string_view color) {
  const Point2d opposite{corner.x + width, corner.y + height};
  draw_polygon(std::array{corner, Point2d{opposite.x, corner.y}, opposite, Point2d{corner.x, opposite.y}}, color, 1);
}

void Canvas::draw_marker(Point2d position, const Marker& marker, std::string_view tooltip) {
  Paint paint{std::string(get_palette_color(marker.palette_index)), marker.opacity};
  if (marker.hollow) {
    paint.stroke_color = std::exchange(paint.fill_color, white);
    paint.stroke_width = 1.3;
  }
  std::vector<Point2d> corners = get_marker_vertices(marker.palette_index == black ? 0 : marker.palette_index);
  for (Point2d& corner : corners)
    corner = {position.x + marker.radius * corner.x, position.y + marker.radius * corner.y};
  if (corners.empty()) {
    elements_.push_back({CircleShape{position, marker.radius, std::move(paint), std::string(tooltip)}});
  } else {
    elements_.push_back({PathShape{std::move(corners), std::move(paint), std::string(tooltip)}});
  }
}

void Canvas::draw_image(Point2d corner, double side, std::string_view file) {
  elements_.push_back({ImageShape{corner, side, std::string(file)}});
}

void Canvas::draw_grid(GridShape grid) { elements_.push_back({std::move(grid)}); }

void Canvas::insert_drawing(Point2d corner, Drawing drawing) {
  elements_.push_back({GroupShape{corner, std::move(drawing.elements)}});
}

}  // namespace meshjury::report
