#pragma once

#include <span>
#include <vector>

#include "analysis/metrics/geometry/surface_pair.h"
#include "analysis/metrics/metric.h"

namespace meshjury::metrics {

struct MetricResult {
  double value = 0;
  std::vector<double> map;  ///< one value per vertex of the distorted surface; may be empty unless requested
};

MetricResult make_mean_result(std::vector<double> map);
MetricResult make_rms_result(std::vector<double> map);
std::vector<double> compute_pointwise_distances(std::span<const Vec3> first, std::span<const Vec3> second);

/// To add a metric, define it as `extern constexpr` in a new file and list it in registry/registry.cpp.
struct MeshMetric {
  Metric descriptor;

  /// The pair shares one connectivity if `descriptor.required_input` demands it. May throw NotApplicable.
  MetricResult (*measure)(const SurfacePair& pair, ComputeMaps maps);
};

}  // namespace meshjury::metrics
