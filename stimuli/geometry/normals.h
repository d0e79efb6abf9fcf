#pragma once

#include <vector>

#include <glm/geometric.hpp>

#include "stimuli/geometry/mesh.h"

namespace meshjury::stimuli {

/// Returns the normal of the side on which the corners are anticlockwise. Its length is twice the triangle's area.
inline Vec3 compute_area_normal(const Mesh& mesh, const Triangle& triangle) {
  const Vec3& first = mesh.positions[triangle[0]];
  return glm::cross(mesh.positions[triangle[1]] - first, mesh.positions[triangle[2]] - first);
}

inline Vec3 normalize_or_zero(const Vec3& vector) {
  const double length = glm::length(vector);
  return length > 0 ? vector / length : Vec3(0);
}

/// The weight of each triangle incident to a vertex. With angle weights, the result does not depend on how polygons
/// were triangulated.
enum class NormalWeights { angle, area, equal };

/// Returns a unit normal per vertex, or zero if it has no triangle of non-zero area; never NaN. It uses vertex indices,
/// so call weld_mesh() first for normals that are smooth across seams.
std::vector<Vec3> compute_vertex_normals(const Mesh& mesh, NormalWeights weights = NormalWeights::angle);

}  // namespace meshjury::stimuli
