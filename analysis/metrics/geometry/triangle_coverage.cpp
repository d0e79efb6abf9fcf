// Viewed along the triangle's normal, a set of faces covers the triangle without gaps if every edge that crosses it has
// a face on both sides, and all those faces have the same orientation.

#include "analysis/metrics/geometry/triangle_coverage.h"

#include <algorithm>
#include <cmath>

namespace meshjury::metrics {
namespace {

// Points are in a frame where the triangle is (0, 0), (1, 0), (0, 1) and z is the height above it.

double compute_edge_side(const Vec3& from, const Vec3& to, double x, double y) {
  return (to.x - from.x) * (y - from.y) - (to.y - from.y) * (x - from.x);
}

bool crosses_unit_triangle(const Vec3& a, const Vec3& b) {
  const double first = compute_edge_side(a, b, 0, 0);
  const double second = first - (b.y - a.y);
  const double third = first + (b.x - a.x);
  return std::min({std::max(a.x, b.x), std::max(a.y, b.y), 1 - std::min(a.x + a.y, b.x + b.y),
                   std::max({first, second, third}), -std::min({first, second, third})}) > 0;
}

/// Tests the height at the face's corners, or else the height of its plane above the triangle's corners.
bool is_within_height(const Corners& face, const Vec3& normal, double max_height) {
  if (std::max({std::abs(face[0].z), std::abs(face[1].z), std::abs(face[2].z)}) <= max_height) return true;
  const double offset = glm::dot(normal, face[0]);
  return std::max({std::abs(offset), std::abs(offset - normal.x), std::abs(offset - normal.y)}) <=
         max_height * std::abs(normal.z);
}

std::uint32_t find_adjacent_face(const Surface& surface, const stimuli::Adjacency& vertex_faces, std::uint32_t from,
                                 std::uint32_t to) {
  std::uint32_t found = no_index;
  for (const std::uint32_t face : vertex_faces[vertex_faces[from].size() <= vertex_faces[to].size() ? from : to]) {
    const Triangle& t = surface.get_triangles()[face];
    const std::uint32_t mismatch =
        std::min({(t[0] ^ to) | (t[1] ^ from), (t[1] ^ to) | (t[2] ^ from), (t[2] ^ to) | (t[0] ^ from)});
    found = mismatch == 0 ? face : found;
  }
  return found;
}

}  // namespace

bool is_triangle_covered(const Corners& triangle, const Surface& surface, const stimuli::Adjacency& vertex_faces,
                         std::uint32_t start, double max_height) {
  const Vec3 first = triangle[1] - triangle[0];
  const Vec3 second = triangle[2] - triangle[0];
  const Vec3 triangle_normal = glm::cross(first, second);
  if (compute_square(triangle_normal) <= 1e-10 * compute_square(compute_square(first) + compute_square(second)))
    return false;
  const Corners axes{glm::cross(second, triangle_normal) / compute_square(triangle_normal),
                     glm::cross(triangle_normal, first) / compute_square(triangle_normal),
                     glm::normalize(triangle_normal)};
  const auto transform_to_frame = [&](const Vec3& point) {
    const Vec3 offset = point - triangle[0];
    return Vec3(glm::dot(offset, axes[0]), glm::dot(offset, axes[1]), glm::dot(offset, axes[2]));
  };

  struct PatchFace {
    std::uint32_t face;
    std::uint32_t edge_start;  ///< the start vertex of the edge through which the face was reached
  };
  std::array<PatchFace, 128> patch;
  patch[0] = {start, no_index};
  std::size_t count = 1;
  double facing = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Triangle& t = surface.get_triangles()[patch[i].face];
    const Corners c{transform_to_frame(surface.positions[t[0]]), transform_to_frame(surface.positions[t[1]]),
                    transform_to_frame(surface.positions[t[2]])};
    const Vec3 normal = glm::cross(c[1] - c[0], c[2] - c[0]);
    if (i == 0) facing = normal.z > 0 ? 1 : -1;
    if (normal.z * facing <= 1e-9 || !is_within_height(c, normal, max_height)) return false;
    for (int edge = 0; edge < 3; ++edge) {
      const int next = (edge + 1) % 3;
      if (t[edge] == patch[i].edge_start || !crosses_unit_triangle(c[edge], c[next])) continue;
      const std::uint32_t adjacent_face = find_adjacent_face(surface, vertex_faces, t[edge], t[next]);
      if (adjacent_face == no_index || count == patch.size()) return false;
      const bool is_known = std::any_of(patch.begin(), patch.begin() + count,
                                        [&](const PatchFace& e) { return e.face == adjacent_face; });
      if (!is_known) patch[count++] = {adjacent_face, t[next]};
    }
    if (count == 1) {
      // No edge crosses the triangle, so it is entirely inside or entirely outside the face.
      const auto compute_centroid_side = [&](int from, int to) {
        return facing * compute_edge_side(c[from], c[to], 1.0 / 3, 1.0 / 3);
      };
      return std::min({compute_centroid_side(0, 1), compute_centroid_side(1, 2), compute_centroid_side(2, 0)}) > 0;
    }
  }
  return true;
}

}  // namespace meshjury::metrics
