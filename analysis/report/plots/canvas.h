#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/report/plots/shapes.h"

namespace meshjury::report {

/// The width of a figure across two columns of a paper, at which its text is about 8 pt. All lengths are in SVG units.
inline constexpr double full_width = 800;
inline constexpr double small_font = 11;

inline constexpr std::string_view foreground_color = "#1c2128";
inline constexpr std::string_view secondary_color = "#59636e";
inline constexpr std::string_view white = "#ffffff";
inline constexpr std::string_view grey = "#9aa3ad";
inline constexpr std::string_view grid_grey = "#e6e9ed";

/// Returns `drawing` on a white background of integer size. A non-empty `origin_label` is written above it.
Drawing frame_drawing(Drawing drawing, std::string_view origin_label);

/// Arranges `drawings` left to right, wrapping at `full_width`.
Drawing arrange_in_rows(std::vector<Drawing> drawings);

/// Selects a series's marker shape and colour (Okabe and Ito's palette). `neutral` is a grey circle.
using PaletteIndex = int;
inline constexpr PaletteIndex neutral = -1;
inline constexpr PaletteIndex black = 6;
std::string_view get_palette_color(PaletteIndex palette_index);

/// Both return "#rrggbb" for a `fraction` in [0, 1]: dark to light as in the error maps, or orange through grey to
/// blue.
std::string get_sequential_color(double fraction);
std::string get_diverging_color(double fraction);

struct Font {
  double size = 12;
  Anchor anchor = Anchor::start;
  std::string_view color = foreground_color;
  bool bold = false;
  double angle_deg = 0;
};

struct StrokeStyle {
  std::string_view color = foreground_color;
  double width = 1;
  bool dashed = false;
  double opacity = 1;
  int dash_index = 0;  ///< selects one of five patterns unless `dashed` is set; 0 is solid
};

struct Marker {
  PaletteIndex palette_index = 0;
  double radius = 3.5;
  bool hollow = false;
  double opacity = 1;
};

/// Records shapes. The y axis points down. Text is plain text, and is centred vertically on its position.
class Canvas {
 public:
  void draw_text(Point2d position, std::string_view text, const Font& font = {});
  void draw_line(Point2d from, Point2d to, const StrokeStyle& stroke = {});
  void draw_polyline(std::span<const Point2d> points, const StrokeStyle& stroke);
  void draw_polygon(std::span<const Point2d> outline, std::string_view color, double opacity);
  void draw_rectangle(Point2d corner, double width, double height, std::string_view color);
  void draw_marker(Point2d position, const Marker& marker, std::string_view tooltip = {});
  /// `file` holds a PNG or a JPEG.
  void draw_image(Point2d corner, double side, std::string_view file);
  void draw_grid(GridShape grid);
  void insert_drawing(Point2d corner, Drawing drawing);

  Drawing finish_drawing(double width, double height) { return {width, height, std::move(elements_)}; }

 private:
  std::vector<Shape> elements_;
};

}  // namespace meshjury::report
