#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

#include <glm/geometric.hpp>

#include "analysis/metrics/geometry/parallel.h"
#include "stimuli/geometry/mesh.h"

namespace meshjury::metrics {

using stimuli::Triangle;
using stimuli::Vec3;
using Corners = std::array<Vec3, 3>;

inline constexpr std::uint32_t no_index = std::numeric_limits<std::uint32_t>::max();

inline double compute_square(double value) { return value * value; }
inline double compute_square(const Vec3& vector) { return glm::dot(vector, vector); }
inline double compute_triangle_area(const Corners& c) { return glm::length(glm::cross(c[1] - c[0], c[2] - c[0])) / 2; }

/// Thrown if a metric is undefined for a pair of meshes. The message gives the reason.
class NotApplicable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The data shared by meshes with the same connectivity.
struct Connectivity {
  std::vector<Triangle> triangles;  ///< all triangles in file order; after welding, one may repeat a vertex
  std::size_t vertex_count = 0;
  LazyCache cache;
};

/// A private copy of a mesh: welded, without unreferenced vertices, and numbered so that neighbours are close in
/// memory.
class Surface {
 public:
  /// The mesh must outlive the surface.
  explicit Surface(const stimuli::Mesh& mesh);

  /// Welds each vertex only with `first[vertex]`, which must be at the same position.
  Surface(const stimuli::Mesh& mesh, std::span<const std::uint32_t> first);

  /// Shares the connectivity of `other`, with vertices at `new_positions`. `new_vertex_map` becomes `vertex_map`.
  Surface(const Surface& other, const stimuli::Mesh& mesh, std::vector<Vec3> new_positions,
          std::vector<std::uint32_t> new_vertex_map);

  /// The same, for a displaced copy of `other` that has no stored mesh of its own.
  Surface(const Surface& other, std::vector<Vec3> new_positions)
      : Surface(other, other.stored, std::move(new_positions), {}) {}

  [[nodiscard]] std::size_t size() const { return positions.size(); }
  [[nodiscard]] const std::vector<Triangle>& get_triangles() const { return connectivity->triangles; }
  [[nodiscard]] Corners get_corners(std::size_t face) const {
    const Triangle& triangle = get_triangles()[face];
    return {positions[triangle[0]], positions[triangle[1]], positions[triangle[2]]};
  }

  /// Returns `Result(*this)`, which is computed once and shared by all meshes and metrics.
  template <typename Result>
  [[nodiscard]] const Result& get_derived() const {
    return cache_.get_or_compute<Result>(*this);
  }

  const stimuli::Mesh& stored;
  std::vector<std::uint32_t>
      vertex_map;  ///< the surface index of each stored vertex, or no_index if it is unreferenced
  std::vector<Vec3> positions;
  std::shared_ptr<const Connectivity> connectivity;
  stimuli::BoundingBox box;

 private:
  LazyCache cache_;
};

struct Areas {
  explicit Areas(const Surface& surface);

  /// Returns the area-weighted mean of `vertex_values`. Throws NotApplicable if the total area is zero.
  [[nodiscard]] double compute_weighted_mean(std::span<const double> vertex_values) const;
  void require_nonzero_area() const;

  std::vector<double> per_face;
  std::vector<double> per_vertex;  ///< one third of the area of each incident face
  double total = 0;
};

/// Returns, for each vertex, the area-weighted mean of `face_values` over its incident faces.
std::vector<double> average_faces_at_vertices(const Surface& surface, std::span<const double> face_values);

/// Unit vectors, and zero for faces without area.
struct FaceNormals {
  explicit FaceNormals(const Surface& surface);
  std::vector<Vec3> per_face;
};

/// Unit vectors or zero, weighted by the angles of the faces.
struct VertexNormals {
  explicit VertexNormals(const Surface& surface);
  std::vector<Vec3> per_vertex;
};

}  // namespace meshjury::metrics
