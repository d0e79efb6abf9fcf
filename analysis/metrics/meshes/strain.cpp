// Strain energy after Bian, Hu and Martin (2009): the energy needed to stretch each reference face, in its plane, into
// the distorted face, for a material with Young's modulus 1 and Poisson's ratio 0.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/metrics/meshes/mesh_metric.h"

namespace meshjury::metrics {
namespace {

/// Returns half the sum of the squared principal strains.
double compute_energy_density(const Corners& reference_corners, const Corners& distorted_corners) {
  const Vec3 first = reference_corners[1] - reference_corners[0];
  const Vec3 second = reference_corners[2] - reference_corners[0];
  const double length = glm::length(first);
  const double along = glm::dot(first, second) / length;
  const double across = 2 * compute_triangle_area(reference_corners) / length;
  // The images of two orthonormal in-plane vectors under the deformation.
  const Vec3 x = (distorted_corners[1] - distorted_corners[0]) / length;
  const Vec3 y = (distorted_corners[2] - distorted_corners[0] - along * x) / across;
  const double mean = (compute_square(x) + compute_square(y)) / 2;
  const double spread =
      std::sqrt(compute_square((compute_square(x) - compute_square(y)) / 2) + compute_square(glm::dot(x, y)));
  return (compute_square(std::sqrt(mean + spread) - 1) + compute_square(std::sqrt(std::max(0.0, mean - spread)) - 1)) /
         2;
}

MetricResult measure_strain(const SurfacePair& pair, ComputeMaps maps) {
  const auto& areas = pair.reference.get_derived<Areas>();
  areas.require_nonzero_area();
  const std::vector<Vec3>& normals = pair.reference.get_derived<FaceNormals>().per_face;
  const std::vector<double> energies = tabulate_values(normals.size(), [&](std::size_t face) {
    const Corners reference_corners = pair.reference.get_corners(face);
    const Corners distorted_corners = pair.distorted.get_corners(face);
    return compute_square(normals[face]) == 0 || reference_corners == distorted_corners
               ? 0
               : compute_energy_density(reference_corners, distorted_corners);
  });
  return {std::inner_product(energies.begin(), energies.end(), areas.per_face.begin(), 0.0) / areas.total,
          maps == ComputeMaps::yes ? average_faces_at_vertices(pair.reference, energies) : std::vector<double>()};
}

}  // namespace

extern constexpr MeshMetric strain_metric{{.name = "strain",
                                           .title = "Strain energy, after Bian",
                                           .source = "Bian, Hu and Martin 2009",
                                           .required_input = RequiredInput::same_connectivity,
                                           .has_map = true},
                                          measure_strain};

}  // namespace meshjury::metrics
