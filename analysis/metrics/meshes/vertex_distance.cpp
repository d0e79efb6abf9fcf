// Norms of the displacement of corresponding vertices, per vertex so that they do not grow with the mesh.

#include <cmath>

#include <glm/common.hpp>

#include "analysis/metrics/meshes/mesh_metric.h"

namespace meshjury::metrics {
namespace {

MetricResult measure_l1(const SurfacePair& pair, ComputeMaps /*maps*/) {
  return make_mean_result(tabulate_values(pair.reference.size(), [&](std::size_t v) {
    const Vec3 displacement = glm::abs(pair.distorted.positions[v] - pair.reference.positions[v]);
    return (displacement.x + displacement.y + displacement.z) / 3;
  }));
}

MetricResult measure_l2(const SurfacePair& pair, ComputeMaps /*maps*/) {
  return make_mean_result(compute_pointwise_distances(pair.reference.positions, pair.distorted.positions));
}

MetricResult measure_vertex_rms(const SurfacePair& pair, ComputeMaps /*maps*/) {
  return make_rms_result(compute_pointwise_distances(pair.reference.positions, pair.distorted.positions));
}

}  // namespace

extern constexpr MeshMetric vertex_rms_metric{{.name = "vertex_rms",
                                               .title = "RMS vertex distance",
                                               .source = "Bulbul, Capin, Lavoué and Preda 2011",
                                               .units = "model units",
                                               .required_input = RequiredInput::same_connectivity,
                                               .is_distance = true,
                                               .has_map = true},
                                              measure_vertex_rms};

extern constexpr MeshMetric l1_metric{{.name = "l1",
                                       .title = "L1 error per coordinate, after Kosk",
                                       .source = "Kosk et al. 2024",
                                       .units = "model units",
                                       .required_input = RequiredInput::same_connectivity,
                                       .is_distance = true,
                                       .has_map = true},
                                      measure_l1};

extern constexpr MeshMetric l2_metric{{.name = "l2",
                                       .title = "L2 error per vertex, after Kosk",
                                       .source = "Kosk et al. 2024",
                                       .units = "model units",
                                       .required_input = RequiredInput::same_connectivity,
                                       .is_distance = true,
                                       .has_map = true},
                                      measure_l2};

}  // namespace meshjury::metrics
