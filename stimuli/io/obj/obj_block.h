#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stimuli/io/common/attributes.h"
#include "stimuli/io/common/polygons.h"
#include "stimuli/io/common/text_cursor.h"
#include "stimuli/io/obj/polypaint.h"

namespace meshjury::stimuli {

constexpr std::string_view obj_zero_index_message = "an index is 0, but OBJ counts from 1";

/// One of the three kinds of index in a block's faces, counted from 0.
struct ObjIndices {
  static constexpr std::uint32_t missing_index = 0x7FFF'FFFF;
  /// An index above `missing_index` was negative in the file. This value represents the block's first element.
  static constexpr std::uint32_t block_start = 0xC000'0000;

  struct IndexExtremum {
    std::int64_t value = 0;
    std::size_t line = 0;
  };

  std::vector<Triangle> triangles;  ///< may end before the block's last triangle; the remaining indices are missing
  IndexExtremum max_index;          ///< one-based, as in the file
  IndexExtremum max_lookback;       ///< how many elements must precede the block
  std::size_t zero_line = 0;        ///< the first line with an index of 0, or 0
  bool has_relative = false;
};

/// The parsed contents of a range of complete OBJ lines. Line and triangle numbers are relative to the block's start.
struct ObjBlock {
  struct MaterialChange {
    std::size_t first_triangle = 0;
    std::string name;
  };

  std::vector<Vec3> positions;
  std::vector<Color> colors;  ///< may end before the last position
  AlphaHash alpha;
  Polypaint polypaint;
  UndrawnFeatures undrawn_features;
  std::vector<glm::vec2> uvs;
  std::vector<glm::vec3> normals;
  std::array<ObjIndices, 3> indices;  ///< of positions, UVs and normals
  std::vector<Polygon> polygons;
  std::vector<MaterialChange> material_changes;
  std::vector<std::string> libraries;
  std::optional<TextParseError> first_unsupported;  ///< the first unsupported statement that may affect the mesh
  std::optional<TextParseError> error;
  std::size_t line_count = 0;
};

/// Overwrites `block`, reusing its memory.
void parse_obj_block(std::string_view text, ObjBlock& block);

}  // namespace meshjury::stimuli
