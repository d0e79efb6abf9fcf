#pragma once

#include <algorithm>
#include <cmath>

#include "stimuli/geometry/mesh.h"

namespace meshjury::test {

/// Returns whether the arrays have the lengths that Mesh documents, indices are in range and numbers are finite.
inline bool satisfies_mesh_invariants(const stimuli::Mesh& mesh) {
  const auto has_length = [](const auto& list, std::size_t length) { return list.empty() || list.size() == length; };
  const auto holds_for_all = [](const auto& list, const auto& predicate) {
    return std::all_of(list.begin(), list.end(), predicate);
  };
  const auto is_finite = [](const auto& vector) {
    return std::isfinite(vector.x) && std::isfinite(vector.y) && std::isfinite(vector[vector.length() - 1]);
  };
  const auto is_displayable = [](const stimuli::Color& c) {
    return c.r >= 0 && c.g >= 0 && c.b >= 0 && std::max({c.r, c.g, c.b}) <= 1;
  };
  const std::size_t triangle_count = mesh.triangles.size();
  return has_length(mesh.vertex_colors, mesh.positions.size()) && has_length(mesh.triangle_colors, triangle_count) &&
         has_length(mesh.corner_uvs, 3 * triangle_count) && has_length(mesh.corner_normals, 3 * triangle_count) &&
         has_length(mesh.triangle_materials, triangle_count) && holds_for_all(mesh.positions, is_finite) &&
         holds_for_all(mesh.corner_uvs, is_finite) && holds_for_all(mesh.corner_normals, is_finite) &&
         holds_for_all(mesh.vertex_colors, is_displayable) && holds_for_all(mesh.triangle_colors, is_displayable) &&
         holds_for_all(
             mesh.triangles,
             [&](const stimuli::Triangle& t) { return std::max({t[0], t[1], t[2]}) < mesh.positions.size(); }) &&
         holds_for_all(mesh.triangle_materials, [&](std::uint32_t index) { return index < mesh.materials.size(); });
}

}  // namespace meshjury::test
