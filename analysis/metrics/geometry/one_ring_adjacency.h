#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/metrics/geometry/surface.h"
#include "stimuli/geometry/adjacency.h"

namespace meshjury::metrics {

struct VertexFaceAdjacency {
  explicit VertexFaceAdjacency(const Connectivity& connectivity);
  stimuli::Adjacency lists;
};

inline const stimuli::Adjacency& get_vertex_faces(const Connectivity& connectivity) {
  return connectivity.cache.get_or_compute<VertexFaceAdjacency>(connectivity).lists;
}

/// The outgoing halfedges of each vertex, in cyclic order. The order matches a CGAL polyhedron built from the file,
/// which MSDM depends on. Faces with a repeated vertex are ignored. An edge between faces of opposite orientation is a
/// boundary of both.
struct OneRingAdjacency {
  explicit OneRingAdjacency(const Connectivity& connectivity);

  struct IncidentFaces {
    std::uint32_t outgoing = no_index;  ///< the face whose winding follows the halfedge away from its vertex
    std::uint32_t incoming = no_index;

    [[nodiscard]] bool is_boundary() const { return outgoing == no_index || incoming == no_index; }
  };

  [[nodiscard]] std::span<const std::uint32_t> get_neighbours(std::size_t vertex) const {
    return {ends.data() + starts[vertex], ends.data() + starts[vertex + 1]};
  }

  std::vector<std::uint32_t> starts;          ///< vertex v has the halfedges from starts[v] up to starts[v + 1]
  std::vector<std::uint32_t> ends;            ///< the target vertex of each halfedge
  std::vector<IncidentFaces> incident_faces;  ///< one entry per halfedge
};

inline const OneRingAdjacency& get_one_rings(const Surface& surface) {
  return surface.connectivity->cache.get_or_compute<OneRingAdjacency>(*surface.connectivity);
}

}  // namespace meshjury::metrics
