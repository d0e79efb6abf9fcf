#include "analysis/metrics/meshes/mesh_metric.h"

#include <cmath>
#include <numeric>

namespace meshjury::metrics {

MetricResult make_mean_result(std::vector<double> map) {
  const double mean = std::accumulate(map.begin(), map.end(), 0.0) / map.size();
  return {mean, std::move(map)};
}

MetricResult make_rms_result(std::vector<double> map) {
  const double mean_square = std::inner_product(map.begin(), map.end(), map.begin(), 0.0) / map.size();
  return {std::sqrt(mean_square), std::move(map)};
}

std::vector<double> compute_pointwise_distances(std::span<const Vec3> first, std::span<const Vec3> second) {
  return tabulate_values(first.size(), [&](std::size_t v) { return glm::distance(first[v], second[v]); });
}

}  // namespace meshjury::metrics
