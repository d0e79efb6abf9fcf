// The mean and the root mean square, over the area of one surface, of the distance to the other. Each is the larger of
// its two directions.

#include <algorithm>
#include <cmath>

#include "analysis/metrics/geometry/sampled_distance.h"
#include "analysis/metrics/meshes/mesh_metric.h"

namespace meshjury::metrics {
namespace {

MetricResult measure_symmetric_distance(const SurfacePair& pair, double FaceDistance::* field) {
  const auto& sampled = pair.get_derived<SampledDistances>();
  const double reference_mean = pair.reference.get_derived<Areas>().compute_weighted_mean(
      compute_vertex_means(pair.reference, sampled.reference_faces, field));
  std::vector<double> map = compute_vertex_means(pair.distorted, sampled.distorted_faces, field);
  return {std::max(reference_mean, pair.distorted.get_derived<Areas>().compute_weighted_mean(map)), std::move(map)};
}

MetricResult measure_rms(const SurfacePair& pair, ComputeMaps /*maps*/) {
  MetricResult result = measure_symmetric_distance(pair, &FaceDistance::mean_square);
  result.value = std::sqrt(result.value);
  for (double& local : result.map) local = std::sqrt(local);
  return result;
}

}  // namespace

extern constexpr MeshMetric mean_metric{
    {.name = "mean",
     .title = "Mean surface distance",
     .source = "Cignoni, Rocchini and Scopigno 1998",
     .units = "model units",
     .is_distance = true,
     .has_map = true},
    [](const SurfacePair& pair, ComputeMaps) { return measure_symmetric_distance(pair, &FaceDistance::mean); }};

extern constexpr MeshMetric rms_metric{{.name = "rms",
                                        .title = "RMS surface distance",
                                        .source = "Aspert, Santa-Cruz and Ebrahimi 2002",
                                        .units = "model units",
                                        .is_distance = true,
                                        .has_map = true},
                                       measure_rms};

}  // namespace meshjury::metrics
