#pragma once

// The display list that Canvas records, and that the SVG and PDF writers translate. The y axis points down.

#include <array>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace meshjury::report {

struct Point2d {
  double x = 0;
  double y = 0;
};

enum class Anchor { start, middle, end };

/// Colours are "#rrggbb". An empty colour disables the fill or the stroke.
struct Paint {
  std::string fill_color;
  double fill_opacity = 1;
  std::string stroke_color;
  double stroke_opacity = 1;
  double stroke_width = 1;
  std::vector<double> dash_lengths;
};

struct TextShape {
  Point2d position;  ///< the centre of rotation
  double baseline_offset = 0;
  std::string text;
  double font_size = 12;
  Anchor anchor = Anchor::start;
  std::string color;
  bool bold = false;
  double angle_deg = 0;
};

/// A polygon if `paint` has a fill colour, and otherwise a polyline with round joins.
struct PathShape {
  std::vector<Point2d> points;
  Paint paint;
  std::string tooltip;
};

struct CircleShape {
  Point2d center;
  double radius = 0;
  Paint paint;
  std::string tooltip;
};

struct ImageShape {
  Point2d corner;
  double side = 0;
  std::string bytes;  ///< of a PNG or JPEG file

  [[nodiscard]] bool is_png() const { return bytes.starts_with("\x89PNG"); }
};

/// Filled cells of a regular grid. Grouping them by colour keeps the file small for 50,000 cells.
struct GridShape {
  Point2d corner;
  Point2d pitch;
  Point2d filled_fraction;                                                ///< of the pitch; 1 leaves no gap
  std::map<std::string, std::vector<std::array<int, 2>>> cells_by_color;  ///< column and row
};

struct Shape;

struct GroupShape {
  Point2d offset;
  std::vector<Shape> elements;
};

struct Shape {
  std::variant<TextShape, PathShape, CircleShape, ImageShape, GridShape, GroupShape> value;
};

struct Drawing {
  double width = 0;
  double height = 0;
  std::vector<Shape> elements;
};

/// The font families of all text, in order of preference. The first four have the same metrics.
inline constexpr const char* figure_font_families = "Helvetica, Arial, Liberation Sans, Nimbus Sans, sans-serif";

}  // namespace meshjury::report
