#pragma once

#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include "core/hash.h"
#include "core/memory.h"
#include "stimuli/geometry/mesh.h"
#include "stimuli/io/common/limits.h"

namespace meshjury::stimuli {

/// Returns false if a coordinate is NaN or exceeds max_coordinate in magnitude.
inline bool is_valid_position(const Vec3& p) {
  return std::abs(p.x) <= max_coordinate && std::abs(p.y) <= max_coordinate && std::abs(p.z) <= max_coordinate;
}

/// The placeholder for an element that has no colour in the file.
inline const Color missing_color(-1);

/// Resizes non-empty `colors` to `count`, using white for missing colours. Several formats do not specify the range, so
/// it is assumed to be 0 to 255 if any channel is 2 or more.
void normalize_colors(std::vector<Color>& colors, std::size_t count);

/// Collects the alpha values of colours in a format that leaves their scale open.
class AlphaHash {
 public:
  void add_value(double alpha) {
    hash_ += combine_number_hash(0, alpha);
    is_opaque_ = is_opaque_ && (alpha == 1 || alpha == 255);
  }

  void add_values(const AlphaHash& other) {
    hash_ += other.hash_;
    is_opaque_ = is_opaque_ && other.is_opaque_;
  }

  /// Adds the feature `name`, unless all values are opaque.
  void record_feature(UndrawnFeatures& features, std::string_view name) const {
    if (!is_opaque_) add_undrawn_feature(features, name, hash_);
  }

 private:
  std::uint64_t hash_ = 0;
  bool is_opaque_ = true;
};

/// Returns a hash of the bytes of `values`, whose type has no padding.
template <typename Value>
std::uint64_t hash_array(const std::vector<Value>& values) {
  return derive_seed(0, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)});
}

/// Exporters write zero or NaN for normals that they could not compute. Those corners get their triangle's normal.
void replace_invalid_normals(Mesh& mesh);

/// Converts one value per vertex to one value per corner.
template <typename Value>
std::vector<Value> expand_to_corners(const std::vector<Value>& values, std::span<const Triangle> triangles) {
  std::vector<Value> corners;
  if (values.empty()) return corners;
  reserve_huge_pages(corners, 3 * triangles.size());
  for (const Triangle& triangle : triangles) {
    for (const std::uint32_t vertex : triangle) corners.push_back(values[vertex]);
  }
  return corners;
}

}  // namespace meshjury::stimuli
