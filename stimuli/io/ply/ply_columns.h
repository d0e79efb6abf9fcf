#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "stimuli/geometry/undrawn_features.h"
#include "stimuli/io/ply/ply_slots.h"

namespace meshjury::stimuli::ply {

/// One property of the element that is being read.
struct Column {
  Slot slot;  ///< `unused` if the mesh does not keep its values
  ScalarType type;
  std::optional<ScalarType> count_type;
  std::uint64_t hash = 0;  ///< of the values of an unused column
  bool is_opaque = true;   ///< whether each of those values, read as alpha, is fully opaque

  void hash_value(double value) {
    hash = combine_number_hash(hash, value);
    is_opaque = is_opaque && (value == get_full_scale(type) || (value == 255 && type > ScalarType::uint16));
  }
};

/// Returns a column for each property of `element`. At most one column has any slot other than `unused`.
std::vector<Column> make_columns(const PlyHeader& header, const PlyElement& element, bool uses_scanner_texture);

/// Adds the unused columns, once all rows of `element` have been read.
void add_unused_columns(UndrawnFeatures& features, const PlyElement& element, std::span<const Column> columns);

}  // namespace meshjury::stimuli::ply
