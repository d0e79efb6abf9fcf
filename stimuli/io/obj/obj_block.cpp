#include "stimuli/io/obj/obj_block.h"

#include <algorithm>
#include <format>

#include "core/hash.h"
#include "stimuli/io/common/attributes.h"

namespace meshjury::stimuli {
namespace {

// These statements affect neither the geometry nor the diffuse colour.
constexpr auto ignored_obj_statements =
    std::to_array<std::string_view>({"g", "o", "s", "l", "p", "vp", "mg", "lod", "usemap", "maplib", "bevel",
                                     "c_interp", "d_interp", "shadow_obj", "trace_obj", "ctech", "stech"});

class ObjBlockParser {
 public:
  ObjBlockParser(std::string_view text, ObjBlock& block) : cursor_(text), block_(block) {}

  void parse_statements() {
    while (find_statement()) {
      const std::string_view keyword = cursor_.read_word();
      if (keyword == "v") {
        parse_vertex();
      } else if (keyword == "f" || keyword == "fo") {
        parse_face();
      } else if (keyword == "vt") {
        parse_texture_vertex();
      } else if (keyword == "vn") {
        block_.normals.push_back({cursor_.read_any_number(), cursor_.read_any_number(), cursor_.read_any_number()});
      } else if (keyword == "usemtl") {
        block_.material_changes.push_back(
            {block_.indices[0].triangles.size(), std::string(cursor_.read_rest_of_line())});
      } else if (keyword == "mtllib") {
        block_.libraries.emplace_back(cursor_.read_rest_of_line());
      } else {
        skip_statement(keyword);
      }
      if (cursor_.has_word()) cursor_.throw_unexpected_word("expected at the end of this line");
      cursor_.advance_line();
    }
    block_.line_count = cursor_.get_line_number() - 1;
  }

 private:
  /// As TextCursor::find_word(), but reads the comments that hold ZBrush's colours.
  [[gnu::always_inline]] bool find_statement() {
    while (!cursor_.has_word()) {
      if (cursor_.is_at_end()) return false;
      if (cursor_.get_remaining_text().starts_with("#MRGB") &&
          TextCursor(cursor_.get_remaining_text().substr(1)).read_word() == "MRGB") {
        block_.polypaint.add_line(cursor_.read_rest_of_line().substr(5), block_.positions.size());
      }
      cursor_.advance_line();
    }
    return true;
  }

  // After x y z may come a weight, or r g b with or without alpha.
  void parse_vertex() {
    block_.positions.push_back(cursor_.read_point());
    if (!cursor_.has_word()) return;
    std::array<double, 4> extra{};
    std::size_t count = 0;
    while (count < extra.size() && cursor_.has_word()) extra[count++] = cursor_.read_finite_number();
    if (count == 2) cursor_.throw_error("a vertex has five numbers; it needs x y z, and for a colour r g b");
    if (count < 3) return;
    if (count == 4) block_.alpha.add_value(extra[3]);
    block_.colors.resize(block_.positions.size() - 1, missing_color);
    block_.colors.emplace_back(extra[0], extra[1], extra[2]);
  }

  void parse_texture_vertex() {
    const double u = cursor_.read_finite_number();
    block_.uvs.emplace_back(u, cursor_.has_word() ? cursor_.read_finite_number() : 0);
    if (cursor_.has_word()) cursor_.read_any_number();
  }

  std::uint32_t parse_index(ObjIndices& indices, std::size_t defined_in_block) {
    const std::int64_t value = cursor_.read_digits();
    if (value > 0) {
      if (value > indices.max_index.value) indices.max_index = {value, cursor_.get_line_number()};
      return static_cast<std::uint32_t>(value - 1);
    }
    if (value == 0) {
      if (indices.zero_line == 0) indices.zero_line = cursor_.get_line_number();
      return ObjIndices::missing_index;
    }
    const std::int64_t offset = static_cast<std::int64_t>(defined_in_block) + value;
    if (-offset > indices.max_lookback.value) indices.max_lookback = {-offset, cursor_.get_line_number()};
    indices.has_relative = true;
    return static_cast<std::uint32_t>(ObjIndices::block_start + offset);
  }

  void parse_attribute_index(std::size_t kind, std::size_t defined_in_block) {
    corners_[kind].resize(corners_[0].size() - 1, ObjIndices::missing_index);
    corners_[kind].push_back(parse_index(block_.indices[kind], defined_in_block));
  }

  [[nodiscard]] bool is_last_corner_truncated() const {
    return std::any_of(corners_.begin(), corners_.end(),
                       [&](const auto& list) { return list.size() + 1 == corners_[0].size(); });
  }

  void parse_face() {
    for (std::vector<std::uint32_t>& list : corners_) list.clear();
    while (cursor_.has_word()) {
      corners_[0].push_back(parse_index(block_.indices[0], block_.positions.size()));
      if (cursor_.consume_char('/')) {
        if (!cursor_.is_at_word_end() && !cursor_.get_remaining_text().starts_with('/'))
          parse_attribute_index(1, block_.uvs.size());
        if (cursor_.consume_char('/') && !cursor_.is_at_word_end()) parse_attribute_index(2, block_.normals.size());
      }
      if (!cursor_.is_at_word_end()) cursor_.throw_unexpected_word("a corner such as 1, 1/2, 1//3 or 1/2/3");
    }
    if (block_.indices[0].zero_line != 0) cursor_.throw_error(std::string(obj_zero_index_message));
    const auto count = static_cast<std::uint32_t>(corners_[0].size());
    if (!is_valid_corner_count(count)) cursor_.throw_error(format_corner_count_error(count));
    if (cursor_.is_at_end() && is_last_corner_truncated())
      cursor_.throw_error("the file ends inside a corner, so it is truncated");
    const auto first = static_cast<std::uint32_t>(block_.indices[0].triangles.size());
    if (count > 3) block_.polygons.push_back({first, count});
    append_fan(block_.indices[0].triangles, corners_[0]);
    for (const std::size_t kind : {1, 2}) {
      if (corners_[kind].empty()) continue;
      corners_[kind].resize(count, ObjIndices::missing_index);
      block_.indices[kind].triangles.resize(
          first, {ObjIndices::missing_index, ObjIndices::missing_index, ObjIndices::missing_index});
      append_fan(block_.indices[kind].triangles, corners_[kind]);
    }
  }

  void skip_statement(std::string_view keyword) {
    const bool is_ignored = std::find(ignored_obj_statements.begin(), ignored_obj_statements.end(), keyword) !=
                            ignored_obj_statements.end();
    // Exporters add custom statements, but those are lower-case words, which corrupt data rarely is.
    if (keyword.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") != std::string_view::npos && keyword != "curv2") {
      cursor_.throw_error(std::format("'{}' is not an OBJ statement", format_excerpt(keyword)));
    }
    if (!is_ignored && cursor_.is_at_end())
      cursor_.throw_error(std::format("the file ends in '{}', so it is truncated", format_excerpt(keyword)));
    if (!is_ignored && !block_.first_unsupported)
      block_.first_unsupported = TextParseError{cursor_.get_line_number(), format_excerpt(keyword)};
    record_skipped_statement(keyword);
  }

  /// Consumes the arguments of a statement that is not drawn.
  void record_skipped_statement(std::string_view keyword) {
    const std::string_view first_argument = TextCursor(cursor_).read_word();
    std::uint64_t hash = 0;
    while (cursor_.has_word()) hash = derive_seed(hash, cursor_.read_word());
    UndrawnFeatures& features = block_.undrawn_features;
    if (keyword == "g" || keyword == "o") return;  // only names
    if (keyword == "s") {
      if (first_argument == "off" || first_argument == "0") return;
      add_undrawn_feature(features, "smoothing groups", hash, UndrawnCause::overridden);
    } else if (keyword == "l" || keyword == "p") {
      add_undrawn_feature(features, keyword == "l" ? feature_names::lines : feature_names::points, hash);
    } else {
      add_undrawn_feature(features, std::format("OBJ statement '{}'", format_excerpt(keyword)), hash);
    }
  }

  TextCursor cursor_;
  ObjBlock& block_;
  std::array<std::vector<std::uint32_t>, 3> corners_;
};

}  // namespace

void parse_obj_block(std::string_view text, ObjBlock& block) {
  block.positions.clear();
  block.colors.clear();
  block.alpha = {};
  block.polypaint = {};
  block.undrawn_features.clear();
  block.uvs.clear();
  block.normals.clear();
  for (ObjIndices& indices : block.indices) {
    indices.triangles.clear();
    indices.max_index = indices.max_lookback = {};
    indices.zero_line = 0;
    indices.has_relative = false;
  }
  block.polygons.clear();
  block.material_changes.clear();
  block.libraries.clear();
  block.first_unsupported.reset();
  block.error.reset();
  try {
    ObjBlockParser(text, block).parse_statements();
  } catch (const TextParseError& error) {
    block.error = error;
  }
}

}  // namespace meshjury::stimuli
