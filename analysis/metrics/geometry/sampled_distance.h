#pragma once

#include <vector>

#include "analysis/metrics/geometry/surface_pair.h"

namespace meshjury::metrics {

/// Statistics of the distance to the other surface, over 16 points of a face or of each of its sub-triangles.
struct FaceDistance {
  double mean = 0;
  double mean_square = 0;
  double maximum = 0;
};

/// The distances for each face of both surfaces. The constructor throws NotApplicable if a surface has zero area.
struct SampledDistances {
  explicit SampledDistances(const SurfacePair& pair);
  std::vector<FaceDistance> reference_faces;
  std::vector<FaceDistance> distorted_faces;
};

/// Returns, for each vertex, the mean of `field` over its incident faces.
std::vector<double> compute_vertex_means(const Surface& surface, const std::vector<FaceDistance>& faces,
                                         double FaceDistance::* field);

}  // namespace meshjury::metrics
