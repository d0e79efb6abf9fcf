#include "stimuli/io/off.h"

#include <format>
#include <optional>

#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>

#include "core/memory.h"
#include "core/text.h"
#include "stimuli/io/common/attributes.h"
#include "stimuli/io/common/polygons.h"
#include "stimuli/io/common/text_cursor.h"

namespace meshjury::stimuli {
namespace {

class OffParser {
 public:
  explicit OffParser(std::string_view text) : cursor_(text) {}

  Mesh parse_mesh() {
    parse_keyword();
    vertex_count_ = parse_count("vertices", max_vertices);
    const std::size_t face_count = parse_count("faces", max_triangles);
    if (cursor_.has_word()) cursor_.read_integer();  // the edge count, which no program uses
    OffParser face_parser = *this;
    std::optional<TextParseError> face_error;  // deferred, so that the first error in the file is the one reported
    const auto read_faces = [&] {
      try {
        face_parser.parse_faces(face_count);
      } catch (const TextParseError& error) {
        face_error = error;
      }
    };
    tbb::this_task_arena::isolate([&] { tbb::parallel_invoke([&] { parse_vertices(); }, read_faces); });
    if (face_error) throw TextParseError(*face_error);
    mesh_.triangles = std::move(face_parser.mesh_.triangles);
    mesh_.triangle_colors = std::move(face_parser.mesh_.triangle_colors);
    alpha_.record_feature(mesh_.undrawn_features, feature_names::vertex_alpha);
    face_parser.alpha_.record_feature(mesh_.undrawn_features, feature_names::face_alpha);
    merge_undrawn_features(mesh_.undrawn_features, face_parser.mesh_.undrawn_features, 0);
    mesh_.corner_uvs = expand_to_corners(uvs_, mesh_.triangles);
    mesh_.corner_normals = expand_to_corners(normals_, mesh_.triangles);
    retriangulate_concave_polygons(mesh_, face_parser.polygons_);
    replace_invalid_normals(mesh_);
    normalize_colors(mesh_.vertex_colors, vertex_count_);
    normalize_colors(mesh_.triangle_colors, mesh_.triangles.size());
    return std::move(mesh_);
  }

 private:
  // The keyword is optional, and ModelNet's files have no space after it.
  void parse_keyword() {
    cursor_.find_word();
    if (parse_number(TextCursor(cursor_).read_word())) return;
    const auto consume_letter = [&](char letter) {
      return cursor_.consume_char(letter) || cursor_.consume_char(static_cast<char>(letter + 32));
    };
    has_uvs_ = consume_letter('S') && consume_letter('T');
    has_colors_ = consume_letter('C');
    has_normals_ = cursor_.consume_char('N');
    has_colors_ = consume_letter('C') || has_colors_;
    has_weights_ = cursor_.consume_char('4');
    const bool has_dimension = cursor_.consume_char('n');
    if (!consume_letter('O') || !consume_letter('F') || !consume_letter('F'))
      cursor_.throw_unexpected_word("OFF, COFF, NOFF or the like");
    cursor_.find_word();
    if (cursor_.get_remaining_text().starts_with("BINARY"))
      cursor_.throw_error("binary OFF is not read; save it as text");
    if (has_dimension && cursor_.read_integer() != 3) cursor_.throw_error("the vertices do not have three dimensions");
  }

  std::size_t parse_count(std::string_view element_name, std::size_t limit) {
    cursor_.find_word();
    const std::int64_t value = cursor_.read_integer();
    if (value < 0 || static_cast<std::size_t>(value) > limit) {
      cursor_.throw_error(std::format("the header announces {} {}, and the limit is {}", value, element_name, limit));
    }
    if (static_cast<std::size_t>(value) > cursor_.get_remaining_text().size() / 6) {
      cursor_.throw_error(
          std::format("the file is too short for the {} {} that the header announces", value, element_name));
    }
    return value;
  }

  // Reads the remaining numbers of a line. Fewer than three are not a colour: a single number indexes a colour map that
  // the file does not contain.
  void read_extras() {
    extras_.clear();
    while (cursor_.has_word()) {
      extras_.push_back(cursor_.read_finite_number());
      if (extras_.size() > 6) cursor_.throw_error("the line has too many numbers");
    }
  }

  /// Records the numbers in `extras_` that are not red, green and blue.
  void record_undrawn_extras(std::size_t element_index) {
    const std::size_t parse_count = extras_.size();
    if (parse_count == 0 || parse_count == 3) return;
    if (parse_count == 4) return alpha_.add_value(extras_[3]);
    std::uint64_t hash = element_index;
    for (std::size_t i = parse_count < 3 ? 0 : 3; i < parse_count; ++i) hash = combine_number_hash(hash, extras_[i]);
    add_undrawn_feature(mesh_.undrawn_features, parse_count < 3 ? "colour map indices" : "numbers after a colour",
                        hash);
  }

  void parse_vertices() {
    reserve_huge_pages(mesh_.positions, vertex_count_);
    for (std::size_t i = 0; i < vertex_count_; ++i) parse_vertex();
  }

  void parse_faces(std::size_t parse_count) {
    for (std::size_t i = 0; i < vertex_count_ && cursor_.find_word(); ++i) cursor_.advance_line();
    reserve_huge_pages(mesh_.triangles, parse_count);
    for (std::size_t i = 0; i < parse_count; ++i) {
      cursor_.find_word();
      if (Triangle t; mesh_.triangles.size() < max_triangles && cursor_.consume_simple_triangle(t, vertex_count_)) {
        mesh_.triangles.emplace_back() = {t[0], t[1], t[2]};
      } else {
        parse_face();
      }
    }
    if (cursor_.find_word())
      cursor_.throw_error(std::format("more follows the {} faces that the header announces", parse_count));
  }

  void parse_vertex() {
    cursor_.find_word();
    Vec3 position = cursor_.read_point();
    if (has_weights_) position /= cursor_.read_finite_number();
    if (!is_valid_position(position)) cursor_.throw_error("a vertex is at infinity");
    mesh_.positions.push_back(position);
    if (has_normals_)
      normals_.push_back({cursor_.read_any_number(), cursor_.read_any_number(), cursor_.read_any_number()});
    read_extras();
    if (has_uvs_) {
      if (extras_.size() < 2) cursor_.throw_error("a vertex lacks its texture coordinates");
      uvs_.emplace_back(extras_[extras_.size() - 2], extras_.back());
      extras_.resize(extras_.size() - 2);
    }
    if (!has_colors_ && !extras_.empty())
      cursor_.throw_error("a vertex has more numbers than the header allows; colours need COFF");
    record_undrawn_extras(mesh_.positions.size());
    if (extras_.size() < 3) return;
    mesh_.vertex_colors.resize(mesh_.positions.size() - 1, missing_color);
    mesh_.vertex_colors.emplace_back(extras_[0], extras_[1], extras_[2]);
  }

  std::uint32_t parse_corner() {
    cursor_.find_word();
    const std::int64_t index = cursor_.read_integer();
    if (index < 0 || static_cast<std::size_t>(index) >= vertex_count_) {
      cursor_.throw_error(
          std::format("a face uses vertex {}, but the file has {}, counted from 0", index, vertex_count_));
    }
    return static_cast<std::uint32_t>(index);
  }

  void parse_face() {
    const std::int64_t parse_count = cursor_.read_integer();
    if (!is_valid_corner_count(parse_count)) cursor_.throw_error(format_corner_count_error(parse_count));
    const std::size_t first = mesh_.triangles.size();
    corners_.resize(parse_count);
    for (std::uint32_t& parse_vertex : corners_) parse_vertex = parse_corner();
    append_face(mesh_, polygons_, corners_);
    if (mesh_.triangles.size() > max_triangles)
      cursor_.throw_error(std::format("the limit is {} triangles", max_triangles));
    read_extras();
    record_undrawn_extras(first);
    if (extras_.size() < 3) return;
    mesh_.triangle_colors.resize(first, missing_color);
    mesh_.triangle_colors.resize(mesh_.triangles.size(), Color(extras_[0], extras_[1], extras_[2]));
  }

  alignas(64) TextCursor cursor_;  // two parsers run concurrently and must not share a cache line
  std::size_t vertex_count_ = 0;
  bool has_uvs_ = false;
  bool has_colors_ = false;
  bool has_normals_ = false;
  bool has_weights_ = false;
  Mesh mesh_;
  std::vector<glm::vec2> uvs_;
  std::vector<glm::vec3> normals_;
  std::vector<Polygon> polygons_;
  std::vector<std::uint32_t> corners_;
  std::vector<double> extras_;
  AlphaHash alpha_;
};

}  // namespace

Mesh parse_off(std::string_view bytes, std::string_view name) {
  try {
    return OffParser(strip_byte_order_mark(bytes, name)).parse_mesh();
  } catch (const TextParseError& error) {
    error.throw_input_error(name);
  }
}

}  // namespace meshjury::stimuli
