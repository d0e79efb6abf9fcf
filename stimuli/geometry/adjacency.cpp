#include "stimuli/geometry/adjacency.h"

#include <algorithm>
#include <numeric>

#include "core/memory.h"

namespace meshjury::stimuli {

Adjacency build_vertex_triangles(const Mesh& mesh) {
  // Counts are stored at an offset of two, so that filling the lists leaves each start offset at its final index.
  Adjacency result{.starts = std::vector<std::uint32_t>(mesh.positions.size() + 2)};
  for (const Triangle& triangle : mesh.triangles) {
    if (has_repeated_vertex(triangle)) continue;
    for (const std::uint32_t vertex : triangle) ++result.starts[vertex + 2];
  }
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  reserve_huge_pages(result.items, result.starts.back());
  result.items.resize(result.starts.back());
  for (std::uint32_t t = 0; t < mesh.triangles.size(); ++t) {
    if (has_repeated_vertex(mesh.triangles[t])) continue;
    for (const std::uint32_t vertex : mesh.triangles[t]) result.items[result.starts[vertex + 1]++] = t;
  }
  result.starts.pop_back();
  return result;
}

Adjacency build_vertex_neighbours(const Mesh& mesh) {
  const Adjacency fans = build_vertex_triangles(mesh);
  Adjacency result;
  result.starts.reserve(fans.starts.size());
  result.items.reserve(fans.items.size() + fans.size());
  std::vector<std::uint32_t> last_visitor(fans.size(), static_cast<std::uint32_t>(fans.size()));
  for (std::uint32_t vertex = 0; vertex < fans.size(); ++vertex) {
    last_visitor[vertex] = vertex;
    for (const std::uint32_t t : fans[vertex]) {
      for (const std::uint32_t other : mesh.triangles[t]) {
        if (last_visitor[other] != vertex) result.items.push_back(other);
        last_visitor[other] = vertex;
      }
    }
    std::sort(result.items.begin() + result.starts.back(), result.items.end());
    result.starts.push_back(static_cast<std::uint32_t>(result.items.size()));
  }
  return result;
}

std::vector<Edge> build_edges(const Mesh& mesh) {
  const Adjacency fans = build_vertex_triangles(mesh);
  std::vector<Edge> result;
  reserve_huge_pages(result, fans.items.size() / 2 + fans.size() / 8);
  std::vector<std::uint64_t> halfedges;  // the target vertex in the high 32 bits, the triangle in the low 32 bits
  for (std::uint32_t vertex = 0; vertex < fans.size(); ++vertex) {
    halfedges.clear();
    for (const std::uint32_t t : fans[vertex]) {
      for (const std::uint32_t other : mesh.triangles[t]) {
        if (other > vertex) halfedges.push_back(std::uint64_t{other} << 32 | t);
      }
    }
    std::sort(halfedges.begin(), halfedges.end());
    for (const std::uint64_t halfedge : halfedges) {
      const std::array endpoints{vertex, static_cast<std::uint32_t>(halfedge >> 32)};
      const auto t = static_cast<std::uint32_t>(halfedge);
      if (result.empty() || result.back().vertices[0] != endpoints[0] || result.back().vertices[1] != endpoints[1]) {
        result.push_back({endpoints, {t, t}, 1});
      } else if (++result.back().triangle_count == 2) {
        result.back().triangles[1] = t;
      }
    }
  }
  return result;
}

}  // namespace meshjury::stimuli
