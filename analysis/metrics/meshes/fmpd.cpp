// The fast mesh perceptual distance (Wang, Torkhani and Montanvert 2012): the change in global roughness, where local
// roughness is the Laplacian of Gaussian curvature.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/metrics/geometry/closest_point.h"
#include "analysis/metrics/meshes/mesh_metric.h"
#include "core/random.h"
#include "stimuli/geometry/adjacency.h"

namespace meshjury::metrics {
namespace {

struct CornerMeasures {
  Vec3 angles{0};
  Vec3 weights{0};  ///< of the opposite edges
};

CornerMeasures measure_corners(const Corners& c) {
  const Corners edges{glm::normalize(c[1] - c[0]), glm::normalize(c[2] - c[1]), glm::normalize(c[0] - c[2])};
  CornerMeasures measures;
  for (int i = 0; i < 3; ++i) {
    const double cosine = std::clamp(-glm::dot(edges[i], edges[(i + 2) % 3]), -1.0, 1.0);
    const double sine = std::sqrt(std::max(1 - cosine * cosine, 1e-30));
    measures.angles[i] = i < 2 ? std::acos(cosine) : std::numbers::pi - measures.angles[0] - measures.angles[1];
    measures.weights[i] = std::clamp(cosine / (2 * sine), 0.001, 1000.0);
  }
  return measures;
}

struct GaussianRoughness {
  explicit GaussianRoughness(const Surface& surface) {
    const std::vector<Triangle>& triangles = surface.get_triangles();
    const auto corners = tabulate_values(triangles.size(), [&](std::size_t face) {
      return stimuli::has_repeated_vertex(triangles[face]) ? CornerMeasures()
                                                           : measure_corners(surface.get_corners(face));
    });
    struct Sums {
      double angle = 0;
      std::uint64_t boundary_hash = 0;  ///< a closed fan contains each neighbour twice, so their hashes cancel
    };
    std::vector<Sums> sums(surface.size());
    for (std::size_t face = 0; face < triangles.size(); ++face) {
      const Triangle& t = triangles[face];
      if (stimuli::has_repeated_vertex(t)) continue;
      const std::array hashes{Random(t[0]).draw_uint64(), Random(t[1]).draw_uint64(), Random(t[2]).draw_uint64()};
      for (int i = 0; i < 3; ++i) {
        sums[t[i]].angle += corners[face].angles[i];
        sums[t[i]].boundary_hash ^= hashes[0] ^ hashes[1] ^ hashes[2] ^ hashes[i];
      }
    }
    for (Sums& sum : sums) sum.angle = std::abs((sum.boundary_hash == 0 ? 2 : 1) * std::numbers::pi - sum.angle);

    std::vector<glm::dvec2> neighbour_sums(surface.size());  // the weighted sum of curvatures, and of weights
    for (std::size_t face = 0; face < triangles.size(); ++face) {
      const Triangle& t = triangles[face];
      for (int i = 0; i < 3; ++i) {
        const std::uint32_t from = t[(i + 1) % 3];
        const std::uint32_t to = t[(i + 2) % 3];
        neighbour_sums[from] += corners[face].weights[i] * glm::dvec2(sums[to].angle, 1);
        neighbour_sums[to] += corners[face].weights[i] * glm::dvec2(sums[from].angle, 1);
      }
    }
    per_vertex = tabulate_values(surface.size(), [&](std::size_t v) {
      return neighbour_sums[v].y > 0 ? std::abs(sums[v].angle - neighbour_sums[v].x / neighbour_sums[v].y) : 0;
    });
    mean = surface.get_derived<Areas>().compute_weighted_mean(per_vertex);
  }
  std::vector<double> per_vertex;
  double mean;
};

/// Applies a perceptual power law to roughness, and halves the excess over the mean of the smoother mesh.
std::vector<double> compute_perceived_roughness(const GaussianRoughness& roughness, double smaller_mean) {
  constexpr double floor = 0.0005;
  constexpr double exponent = 0.15;
  const double ceiling = std::max(0.20, 5 * smaller_mean);
  const double at_floor = std::pow(floor, exponent);
  const auto compress_roughness = [&](double value) {
    return value > floor ? std::pow(value, exponent) - at_floor : 0;
  };
  const double knee = compress_roughness(smaller_mean);
  return tabulate_values(roughness.per_vertex.size(), [&](std::size_t v) {
    const double value = compress_roughness(std::min(roughness.per_vertex[v], ceiling));
    return std::min(value, (value + knee) / 2);
  });
}

MetricResult measure_fmpd(const SurfacePair& pair, ComputeMaps maps) {
  const auto [reference, distorted] = pair.get_derived_of_both<GaussianRoughness>();
  const double smaller_mean = std::min(reference.mean, distorted.mean);
  const std::vector<double> reference_roughness = compute_perceived_roughness(reference, smaller_mean);
  const std::vector<double> distorted_roughness = compute_perceived_roughness(distorted, smaller_mean);
  const double change = pair.reference.get_derived<Areas>().compute_weighted_mean(reference_roughness) -
                        pair.distorted.get_derived<Areas>().compute_weighted_mean(distorted_roughness);
  return {std::min(1.0, 8 * std::abs(change)),
          maps == ComputeMaps::yes ? compute_local_differences(pair, reference_roughness, distorted_roughness)
                                   : std::vector<double>()};
}

}  // namespace

extern constexpr MeshMetric fmpd_metric{
    {.name = "fmpd", .title = "FMPD", .source = "Wang, Torkhani and Montanvert 2012", .has_map = true}, measure_fmpd};

}  // namespace meshjury::metrics
