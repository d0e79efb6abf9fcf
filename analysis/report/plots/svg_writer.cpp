#include "analysis/report/plots/svg_writer.h"

#include <format>
#include <utility>
#include <variant>
#include <vector>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "analysis/report/plots/text_format.h"

namespace meshjury::report {
namespace {

class SvgWriter {
 public:
  void write_shapes(const std::vector<Shape>& shapes) {
    for (const Shape& shape : shapes) std::visit([this](const auto& value) { write_shape(value); }, shape.value);
  }

  template <typename... Arguments>
  void write_markup(std::format_string<Arguments...> format, Arguments&&... arguments) {
    markup += std::format(format, std::forward<Arguments>(arguments)...);
  }

  std::string markup;

 private:
  void finish_element(std::string_view tag, const Paint& paint, std::string_view tooltip) {
    write_markup(R"( fill="{}")", paint.fill_color.empty() ? "none" : paint.fill_color);
    if (paint.fill_opacity < 1) write_markup(R"( fill-opacity="{:g}")", paint.fill_opacity);
    if (!paint.stroke_color.empty())
      write_markup(R"( stroke="{}" stroke-width="{:g}")", paint.stroke_color, paint.stroke_width);
    if (paint.stroke_opacity < 1) write_markup(R"( stroke-opacity="{:g}")", paint.stroke_opacity);
    if (!paint.dash_lengths.empty()) {
      markup += R"( stroke-dasharray=")";
      for (const double length : paint.dash_lengths) write_markup("{:g} ", length);
      markup.back() = '"';
    }
    markup += tooltip.empty() ? "/>\n" : std::format("><title>{}</title></{}>\n", escape_markup(tooltip), tag);
  }

  void write_shape(const TextShape& text) {
    const auto [x, y] = text.position;
    write_markup(R"(<text x="{:.1f}" y="{:.1f}" font-size="{:g}" fill="{}")", x, y + text.baseline_offset,
                 text.font_size, text.color);
    if (text.anchor != Anchor::start)
      markup += text.anchor == Anchor::middle ? R"( text-anchor="middle")" : R"( text-anchor="end")";
    if (text.bold) markup += R"( font-weight="bold")";
    if (text.angle_deg != 0) write_markup(" transform=\"rotate({:g} {:.1f} {:.1f})\"", text.angle_deg, x, y);
    write_markup(">{}</text>\n", escape_markup(text.text));
  }

  void write_shape(const PathShape& path) {
    const bool is_polyline = path.paint.fill_color.empty();
    const std::string_view tag = is_polyline ? "polyline" : "polygon";
    write_markup(R"(<{} points=")", tag);
    for (const Point2d& point : path.points) write_markup("{:.1f},{:.1f} ", point.x, point.y);
    markup += '"';
    if (is_polyline && path.points.size() > 2) markup += R"( stroke-linejoin="round")";
    finish_element(tag, path.paint, path.tooltip);
  }

  void write_shape(const CircleShape& circle) {
    write_markup(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:g}")", circle.center.x, circle.center.y, circle.radius);
    finish_element("circle", circle.paint, circle.tooltip);
  }

  void write_shape(const ImageShape& image) {
    namespace iterators = boost::archive::iterators;
    using Base64 = iterators::base64_from_binary<iterators::transform_width<std::string::const_iterator, 6, 8>>;
    std::string encoded(Base64(image.bytes.begin()), Base64(image.bytes.end()));
    encoded.append((4 - encoded.size() % 4) % 4, '=');
    write_markup(
        "<image x=\"{0:.1f}\" y=\"{1:.1f}\" width=\"{2:.1f}\" height=\"{2:.1f}\" "
        "xlink:href=\"data:image/{3};base64,{4}\"/>\n",
        image.corner.x, image.corner.y, image.side, image.is_png() ? "png" : "jpeg", encoded);
  }

  void write_shape(const GridShape& grid) {
    write_markup("<g transform=\"translate({:.1f} {:.1f}) scale({:.4f} {:.4f})\"{}>\n", grid.corner.x, grid.corner.y,
                 grid.pitch.x, grid.pitch.y, grid.filled_fraction.x < 1 ? "" : R"( shape-rendering="crispEdges")");
    const std::string outline =
        std::format("h{0:.3g}v{1:.3g}h-{0:.3g}z", grid.filled_fraction.x, grid.filled_fraction.y);
    for (const auto& [color, cells] : grid.cells_by_color) {
      write_markup(R"(<path fill="{}" d=")", color);
      for (const auto& [column, row] : cells) write_markup("M{} {}{}", column, row, outline);
      markup += "\"/>\n";
    }
    markup += "</g>\n";
  }

  void write_shape(const GroupShape& group) {
    write_markup("<g transform=\"translate({:.1f} {:.1f})\">\n", group.offset.x, group.offset.y);
    write_shapes(group.elements);
    markup += "</g>\n";
  }
};

}  // namespace

std::string format_as_svg(const Drawing& drawing, std::string_view title) {
  SvgWriter writer;
  writer.write_markup(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"{0:g}\" "
      "height=\"{1:g}\" viewBox=\"0 0 {0:g} {1:g}\" role=\"img\" aria-label=\"{2}\" font-family=\"{3}\">\n"
      "<desc>{2}</desc>\n",
      drawing.width, drawing.height, escape_markup(title), figure_font_families);
  writer.write_shapes(drawing.elements);
  writer.markup += "</svg>\n";
  return std::move(writer.markup);
}

}  // namespace meshjury::report
