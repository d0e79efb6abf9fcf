#include "analysis/metrics/geometry/surface.h"

#include <cmath>
#include <numeric>

#include <glm/common.hpp>

#include "analysis/metrics/geometry/spatial_order.h"
#include "stimuli/geometry/normals.h"
#include "stimuli/geometry/weld.h"

namespace meshjury::metrics {
namespace {

/// Within these limits, products of four lengths neither overflow nor underflow.
stimuli::BoundingBox compute_validated_box(std::span<const Vec3> points) {
  if (points.empty()) throw NotApplicable("a mesh has no triangles");
  stimuli::BoundingBox box{points[0], points[0]};
  for (const Vec3& point : points) {
    if (!(compute_square(point) < 1e60)) throw NotApplicable("a mesh has coordinates beyond 1e30");
    box.low = glm::min(box.low, point);
    box.high = glm::max(box.high, point);
  }
  if (box.get_longest_side() > 0 && box.get_longest_side() < 1e-30) throw NotApplicable("a mesh is smaller than 1e-30");
  return box;
}

}  // namespace

Surface::Surface(const stimuli::Mesh& mesh) : Surface(mesh, stimuli::find_first_occurrences(mesh.positions)) {}

Surface::Surface(const stimuli::Mesh& mesh, std::span<const std::uint32_t> first)
    : stored(mesh), vertex_map(mesh.positions.size(), no_index) {
  for (const Triangle& triangle : mesh.triangles) {
    for (const std::uint32_t corner : triangle) vertex_map[first[corner]] = 0;
  }
  std::vector<MortonEntry> order;
  order.reserve(vertex_map.size());
  positions.reserve(vertex_map.size());
  for (std::uint32_t v = 0; v < vertex_map.size(); ++v) {
    if (vertex_map[v] == no_index) continue;
    order.push_back({.item = v});
    positions.push_back(mesh.positions[v]);
  }
  box = compute_validated_box(positions);
  sort_spatially(order, mesh.positions);
  parallel_for(order.size(), [&](std::size_t v) {
    positions[v] = mesh.positions[order[v].item];
    vertex_map[order[v].item] = static_cast<std::uint32_t>(v);
  });
  for (std::size_t v = 0; v < vertex_map.size(); ++v) vertex_map[v] = vertex_map[first[v]];

  auto joined = std::make_shared<Connectivity>();
  joined->vertex_count = size();
  joined->triangles = tabulate_values(mesh.triangles.size(), [&](std::size_t face) {
    const Triangle& corner = mesh.triangles[face];
    return Triangle{vertex_map[corner[0]], vertex_map[corner[1]], vertex_map[corner[2]]};
  });
  connectivity = std::move(joined);
}

Surface::Surface(const Surface& other, const stimuli::Mesh& mesh, std::vector<Vec3> new_positions,
                 std::vector<std::uint32_t> new_vertex_map)
    : stored(mesh),
      vertex_map(std::move(new_vertex_map)),
      positions(std::move(new_positions)),
      connectivity(other.connectivity),
      box(compute_validated_box(positions)) {}

Areas::Areas(const Surface& surface)
    : per_face(tabulate_values(surface.get_triangles().size(),
                               [&](std::size_t face) { return compute_triangle_area(surface.get_corners(face)); })),
      per_vertex(surface.size()),
      total(std::accumulate(per_face.begin(), per_face.end(), 0.0)) {
  for (std::size_t face = 0; face < per_face.size(); ++face) {
    const double third = per_face[face] / 3;
    for (const std::uint32_t vertex : surface.get_triangles()[face]) per_vertex[vertex] += third;
  }
}

void Areas::require_nonzero_area() const {
  if (total == 0) throw NotApplicable("a mesh has no area");
}

double Areas::compute_weighted_mean(std::span<const double> vertex_values) const {
  require_nonzero_area();
  return std::inner_product(per_vertex.begin(), per_vertex.end(), vertex_values.begin(), 0.0) / total;
}

std::vector<double> average_faces_at_vertices(const Surface& surface, std::span<const double> face_values) {
  const auto& areas = surface.get_derived<Areas>();
  std::vector<double> values(surface.size());
  for (std::size_t face = 0; face < face_values.size(); ++face) {
    const double third = areas.per_face[face] / 3;
    if (third == 0) continue;
    for (const std::uint32_t v : surface.get_triangles()[face])
      values[v] += face_values[face] * third / areas.per_vertex[v];
  }
  return values;
}

FaceNormals::FaceNormals(const Surface& surface)
    : per_face(tabulate_values(surface.get_triangles().size(), [&](std::size_t face) {
        const Corners c = surface.get_corners(face);
        const Vec3 normal = glm::cross(c[1] - c[0], c[2] - c[0]);
        // Rounding gives collinear corners a tiny normal with an arbitrary direction.
        const bool has_area =
            compute_square(normal) > 1e-20 * compute_square(c[1] - c[0]) * compute_square(c[2] - c[0]);
        return has_area ? glm::normalize(normal) : Vec3(0);
      })) {}

VertexNormals::VertexNormals(const Surface& surface)
    : per_vertex(
          stimuli::compute_vertex_normals({.positions = surface.positions, .triangles = surface.get_triangles()})) {}

}  // namespace meshjury::metrics
