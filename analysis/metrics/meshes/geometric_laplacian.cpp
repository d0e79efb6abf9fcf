// GL1 (Karni and Gotsman 2000) and GL2 (Sorkine, Cohen-Or and Toledo 2003): blends of how far the vertices moved and
// how much their offsets from their neighbours changed.

#include "analysis/metrics/geometry/one_ring_adjacency.h"
#include "analysis/metrics/meshes/mesh_metric.h"

namespace meshjury::metrics {
namespace {

struct Laplacians {
  explicit Laplacians(const Surface& surface) {
    const OneRingAdjacency& rings = get_one_rings(surface);
    per_vertex = tabulate_values(surface.size(), [&](std::size_t v) {
      Vec3 sum(0);
      double weight_sum = 0;
      for (const std::uint32_t neighbour : rings.get_neighbours(v)) {
        const Vec3 offset = surface.positions[v] - surface.positions[neighbour];
        if (compute_square(offset) == 0) return Vec3(0);  // the limit as an edge shrinks
        const double weight = 1 / glm::length(offset);
        sum += weight * offset;
        weight_sum += weight;
      }
      return weight_sum > 0 ? sum / weight_sum : sum;
    });
  }
  std::vector<Vec3> per_vertex;
};

MetricResult blend_with_laplacian(const SurfacePair& pair, double position_weight) {
  const auto [reference, distorted] = pair.get_derived_of_both<Laplacians>();
  MetricResult result =
      make_rms_result(compute_pointwise_distances(pair.reference.positions, pair.distorted.positions));
  const MetricResult shape = make_rms_result(compute_pointwise_distances(reference.per_vertex, distorted.per_vertex));
  const auto blend_errors = [&](double& position, double other) {
    position = position_weight * position + (1 - position_weight) * other;
  };
  blend_errors(result.value, shape.value);
  for (std::size_t v = 0; v < result.map.size(); ++v) blend_errors(result.map[v], shape.map[v]);
  return result;
}

}  // namespace

extern constexpr MeshMetric gl1_metric{
    {.name = "gl1",
     .title = "Geometric Laplacian GL1, after Karni and Gotsman",
     .source = "Karni and Gotsman 2000",
     .units = "model units",
     .required_input = RequiredInput::same_connectivity,
     .is_distance = true,
     .has_map = true},
    [](const SurfacePair& pair, ComputeMaps) { return blend_with_laplacian(pair, 0.5); }};

extern constexpr MeshMetric gl2_metric{
    {.name = "gl2",
     .title = "Geometric Laplacian GL2, after Sorkine",
     .source = "Sorkine, Cohen-Or and Toledo 2003",
     .units = "model units",
     .required_input = RequiredInput::same_connectivity,
     .is_distance = true,
     .has_map = true},
    [](const SurfacePair& pair, ComputeMaps) { return blend_with_laplacian(pair, 0.15); }};

}  // namespace meshjury::metrics
