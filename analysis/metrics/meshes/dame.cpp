// The dihedral angle mesh error (Váša and Rus 2012), with face area in place of visibility.

#include <algorithm>
#include <cmath>

#include "analysis/metrics/geometry/one_ring_adjacency.h"
#include "analysis/metrics/meshes/mesh_metric.h"

namespace meshjury::metrics {
namespace {

/// Signed angles for the halfedges that end at a higher vertex index; 0 at flat edges and next to zero-area faces.
struct DihedralAngles {
  explicit DihedralAngles(const Surface& surface) {
    const OneRingAdjacency& rings = get_one_rings(surface);
    const std::vector<Vec3>& normals = surface.get_derived<FaceNormals>().per_face;
    per_halfedge.resize(rings.ends.size());
    parallel_for(surface.size(), [&](std::size_t v) {
      for (std::uint32_t halfedge = rings.starts[v]; halfedge < rings.starts[v + 1]; ++halfedge) {
        if (rings.ends[halfedge] < v || rings.incident_faces[halfedge].is_boundary()) continue;
        const Vec3& first = normals[rings.incident_faces[halfedge].outgoing];
        const Vec3& second = normals[rings.incident_faces[halfedge].incoming];
        if (compute_square(first) * compute_square(second) == 0) continue;
        const Vec3 edge_direction = glm::normalize(surface.positions[rings.ends[halfedge]] - surface.positions[v]);
        per_halfedge[halfedge] =
            std::atan2(glm::dot(glm::cross(first, second), edge_direction), glm::dot(first, second));
      }
    });
  }
  std::vector<double> per_halfedge;
};

/// Masking times area, for the same halfedges.
struct DameWeights {
  explicit DameWeights(const Surface& surface) : per_halfedge(surface.get_derived<DihedralAngles>().per_halfedge) {
    const OneRingAdjacency& rings = get_one_rings(surface);
    const auto& areas = surface.get_derived<Areas>();
    areas.require_nonzero_area();
    const auto face_count = std::ranges::count_if(areas.per_face, [](double area) { return area > 0; });
    const double per_area = face_count / (2 * areas.total);
    edge_count = sum_chunks(surface.size(), default_chunk_size, [&](std::size_t begin, std::size_t end) {
      std::size_t chunk_edge_count = 0;
      for (std::size_t v = begin; v < end; ++v) {
        for (std::uint32_t halfedge = rings.starts[v]; halfedge < rings.starts[v + 1]; ++halfedge) {
          const OneRingAdjacency::IncidentFaces& sides = rings.incident_faces[halfedge];
          if (rings.ends[halfedge] < v || sides.is_boundary()) continue;
          const double area = areas.per_face[sides.outgoing] + areas.per_face[sides.incoming];
          per_halfedge[halfedge] = std::exp(-compute_square(7 * per_halfedge[halfedge])) * area * per_area;
          ++chunk_edge_count;
        }
      }
      return chunk_edge_count;
    });
  }
  std::vector<double> per_halfedge;
  std::size_t edge_count;
};

MetricResult measure_dame(const SurfacePair& pair, ComputeMaps /*maps*/) {
  const auto [reference, distorted] = pair.get_derived_of_both<DihedralAngles>();
  const auto& weights = pair.reference.get_derived<DameWeights>();
  if (weights.edge_count == 0) throw NotApplicable("no edge of the reference has two faces");
  const OneRingAdjacency& rings = get_one_rings(pair.reference);
  MetricResult result{.map = std::vector<double>(pair.reference.size())};
  for (std::size_t v = 0; v < pair.reference.size(); ++v) {
    for (std::uint32_t halfedge = rings.starts[v]; halfedge < rings.starts[v + 1]; ++halfedge) {
      const double error = std::abs(reference.per_halfedge[halfedge] - distorted.per_halfedge[halfedge]) *
                           weights.per_halfedge[halfedge];
      result.value += error;
      result.map[v] += error;
      result.map[rings.ends[halfedge]] += error;
    }
  }
  for (std::size_t v = 0; v < result.map.size(); ++v)
    result.map[v] /= std::max<std::size_t>(rings.get_neighbours(v).size(), 1);
  result.value /= weights.edge_count;
  return result;
}

}  // namespace

extern constexpr MeshMetric dame_metric{{.name = "dame",
                                         .title = "DAME, after Váša and Rus",
                                         .source = "Váša and Rus 2012",
                                         .units = "radians",
                                         .required_input = RequiredInput::same_connectivity,
                                         .has_map = true},
                                        measure_dame};

}  // namespace meshjury::metrics
