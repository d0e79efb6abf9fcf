// Mesh saliency after Lee, Varshney and Jacobs (2005): where mean curvature differs from its surroundings, at five
// scales. Also the surface distance that it weights.

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/metrics/geometry/closest_point.h"
#include "analysis/metrics/geometry/curvature.h"
#include "analysis/metrics/geometry/one_ring_adjacency.h"
#include "analysis/metrics/geometry/sampled_distance.h"
#include "analysis/metrics/geometry/smoothing.h"
#include "analysis/metrics/meshes/mesh_metric.h"

namespace meshjury::metrics {
namespace {

/// Returns a weight that normalises `map` to a peak of 1 and favours maps whose other peaks are low. Returns 0 if no
/// value exceeds `noise_floor`.
double compute_scale_weight(const std::vector<double>& map, const OneRingAdjacency& rings, double noise_floor) {
  const double global_max = *std::max_element(map.begin(), map.end());
  if (global_max <= noise_floor) return 0;
  const glm::dvec2 peaks = sum_chunks(map.size(), default_chunk_size, [&](std::size_t begin, std::size_t end) {
    glm::dvec2 sum_and_count(0);
    for (std::size_t v = begin; v < end; ++v) {
      double neighbour_max = noise_floor;
      for (const std::uint32_t w : rings.get_neighbours(v)) neighbour_max = std::max(neighbour_max, map[w]);
      if (map[v] > neighbour_max && map[v] < global_max) sum_and_count += glm::dvec2(map[v] / global_max, 1);
    }
    return sum_and_count;
  });
  return compute_square(1 - peaks.x / std::max(peaks.y, 1.0)) / global_max;
}

struct Saliency {
  explicit Saliency(const Surface& surface) : per_vertex(surface.size()) {
    const std::vector<double> curvature = compute_mean_curvatures(surface);
    const double unit = 0.003 * surface.box.get_diagonal();
    std::array<std::vector<double>, 13> by_deviation;
    const auto get_blurred_curvature = [&](int units) -> const std::vector<double>& {
      if (by_deviation[units].empty())
        by_deviation[units] = GaussianBlur(surface, units * unit).blur_curvatures(curvature);
      return by_deviation[units];
    };
    constexpr std::array scales{2, 3, 4, 5, 6};
    for (const int scale : scales) {
      const std::vector<double>& fine = get_blurred_curvature(scale);
      const std::vector<double>& coarse = get_blurred_curvature(2 * scale);
      const auto map = tabulate_values(surface.size(), [&](std::size_t v) { return std::abs(fine[v] - coarse[v]); });
      const double weight = compute_scale_weight(map, get_one_rings(surface), 1e-6 / unit) / scales.size();
      for (std::size_t v = 0; v < map.size(); ++v) per_vertex[v] += weight * map[v];
    }
  }
  std::vector<double> per_vertex;
};

MetricResult measure_saliency(const SurfacePair& pair, ComputeMaps /*maps*/) {
  const auto [reference, distorted] = pair.get_derived_of_both<Saliency>();
  return {pair.distorted.get_derived<Areas>().compute_weighted_mean(
              compute_local_differences(pair, reference.per_vertex, distorted.per_vertex)),
          distorted.per_vertex};
}

/// Uses uniform weights if the saliency is zero everywhere.
MetricResult compute_weighted_distance(const Surface& source, const std::vector<FaceDistance>& faces,
                                       const std::vector<double>& saliency) {
  const auto& areas = source.get_derived<Areas>();
  const double mean = areas.compute_weighted_mean(saliency);
  std::vector<double> map = compute_vertex_means(source, faces, &FaceDistance::mean);
  for (std::size_t v = 0; v < map.size() && mean > 0; ++v) map[v] *= saliency[v] / mean;
  return {areas.compute_weighted_mean(map), std::move(map)};
}

MetricResult measure_saliency_distance(const SurfacePair& pair, ComputeMaps /*maps*/) {
  const auto& sampled = pair.get_derived<SampledDistances>();
  const std::vector<double>& saliency = pair.reference.get_derived<Saliency>().per_vertex;
  const std::vector<ClosestPoint>& closest_points = pair.get_derived<ProjectionOnReference>().per_vertex;
  const auto projected_saliency = tabulate_values(closest_points.size(), [&](std::size_t v) {
    return interpolate_barycentric(pair.reference, saliency, closest_points[v]);
  });
  MetricResult result = compute_weighted_distance(pair.distorted, sampled.distorted_faces, projected_saliency);
  result.value =
      std::max(result.value, compute_weighted_distance(pair.reference, sampled.reference_faces, saliency).value);
  return result;
}

}  // namespace

extern constexpr MeshMetric saliency_metric{{.name = "saliency",
                                             .title = "Mesh saliency, after Lee",
                                             .source = "Lee, Varshney and Jacobs 2005",
                                             .has_map = true,
                                             .cost = Cost::high},
                                            measure_saliency};

extern constexpr MeshMetric saliency_distance_metric{{.name = "saliency_distance",
                                                      .title = "Saliency-weighted distance, after Lee",
                                                      .source = "Lee, Varshney and Jacobs 2005",
                                                      .units = "model units",
                                                      .is_distance = true,
                                                      .has_map = true,
                                                      .cost = Cost::high},
                                                     measure_saliency_distance};

}  // namespace meshjury::metrics
