#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "stimuli/geometry/mesh.h"

namespace meshjury::stimuli {

/// One list per vertex in compressed sparse row form: vertex v has items[starts[v]] up to items[starts[v + 1]].
struct Adjacency {
  std::vector<std::uint32_t> starts{0};
  std::vector<std::uint32_t> items;

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
  std::span<const std::uint32_t> operator[](std::size_t vertex) const {
    return {items.data() + starts[vertex], items.data() + starts[vertex + 1]};
  }
};

// These functions use vertex indices, so call weld_mesh() first if seams should not count as boundaries. Triangles with
// a repeated vertex are ignored.

/// Returns the triangles incident to each vertex, in ascending order.
Adjacency build_vertex_triangles(const Mesh& mesh);

/// Returns the distinct vertices that share an edge with each vertex, in ascending order.
Adjacency build_vertex_neighbours(const Mesh& mesh);

struct Edge {
  std::array<std::uint32_t, 2> vertices{};   ///< the lower index first
  std::array<std::uint32_t, 2> triangles{};  ///< the first two incident triangles; on a boundary, the same one twice
  std::uint32_t triangle_count = 0;          ///< 1 on a boundary, above 2 where the surface is not manifold
};

/// Returns each edge once, sorted by its vertices.
std::vector<Edge> build_edges(const Mesh& mesh);

inline bool has_repeated_vertex(const Triangle& triangle) {
  return triangle[0] == triangle[1] || triangle[1] == triangle[2] || triangle[2] == triangle[0];
}

/// Returns the corner (0, 1 or 2) of `vertex`, which `triangle` must contain.
inline int find_corner_index(const Triangle& triangle, std::uint32_t vertex) {
  return static_cast<int>(triangle[1] == vertex) + 2 * static_cast<int>(triangle[2] == vertex);
}

}  // namespace meshjury::stimuli
