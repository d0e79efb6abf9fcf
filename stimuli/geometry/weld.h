#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "stimuli/geometry/mesh.h"

namespace meshjury::stimuli {

/// Returns, for each vertex, the index of the first vertex at exactly the same position. Takes linear time.
std::vector<std::uint32_t> find_first_occurrences(std::span<const Vec3> positions);

/// A mesh with coincident vertices merged, such as those of UV seams and STL facets.
struct WeldedMesh {
  Mesh mesh;  ///< positions and triangles only, in their original order; no triangle is dropped
  std::vector<std::uint32_t> vertex_map;  ///< the index in `mesh` of each original vertex
};

WeldedMesh weld_mesh(const Mesh& mesh);

/// Copies the current positions of `welded` back to the corresponding vertices of `mesh`.
void copy_positions(const WeldedMesh& welded, Mesh& mesh);

}  // namespace meshjury::stimuli
