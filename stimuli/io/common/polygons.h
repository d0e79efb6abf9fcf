#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "stimuli/geometry/mesh.h"
#include "stimuli/io/common/limits.h"

namespace meshjury::stimuli {

/// A face with more than three corners. Readers store it as a fan, because its positions may come later in the file.
struct Polygon {
  std::uint32_t first_triangle = 0;
  std::uint32_t corner_count = 0;
};

inline bool is_valid_corner_count(std::int64_t corner_count) {
  return corner_count >= 3 && corner_count <= static_cast<std::int64_t>(max_polygon_corners);
}

/// Returns the error message for a count that is_valid_corner_count() rejects.
std::string format_corner_count_error(std::int64_t corner_count);

inline void append_fan(std::vector<Triangle>& triangles, std::span<const std::uint32_t> corners) {
  for (std::size_t i = 2; i < corners.size(); ++i) triangles.emplace_back() = {corners[0], corners[i - 1], corners[i]};
}

/// Returns triangle `i` of a strip. Every second triangle is flipped, so that all have the same winding.
inline Triangle get_strip_triangle(std::span<const std::uint32_t> strip, std::size_t i) {
  return {strip[i], strip[i + 1 + i % 2], strip[i + 2 - i % 2]};
}

/// Appends a face as a triangle fan, and records it in `polygons` if it has more than three corners.
inline void append_face(Mesh& mesh, std::vector<Polygon>& polygons, std::span<const std::uint32_t> corners) {
  if (corners.size() > 3) {
    polygons.push_back({static_cast<std::uint32_t>(mesh.triangles.size()), static_cast<std::uint32_t>(corners.size())});
  }
  append_fan(mesh.triangles, corners);
}

/// Retriangulates by ear clipping each polygon whose fan extends outside it, and updates its UVs and normals.
void retriangulate_concave_polygons(Mesh& mesh, std::span<const Polygon> polygons);

}  // namespace meshjury::stimuli
