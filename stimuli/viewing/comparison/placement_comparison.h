#pragma once

#include <optional>
#include <vector>

#include "stimuli/viewing/comparison/registration.h"
#include "stimuli/viewing/difference.h"

namespace meshjury::stimuli::comparison {

/// An RMS surface distance below this does not show: it is about 2 pixels in the default view.
inline constexpr double min_visible_error = 0.003;
inline constexpr double min_visible_angle_deg = 3;

/// Returns whether the transform reflects, or rotates by min_visible_angle_deg or more.
bool changes_orientation(const Similarity& transform);

/// `transform` maps the version onto its reference.
Difference describe_orientation(const Similarity& transform);

/// The evidence on where a version lies. Both errors are of the same measure.
struct PlacementEvidence {
  double identity_error = 0;
  SimilarityFit fit;
  Vec3 reference_centroid{0};
  /// Known only for meshes with equal triangles: whether the version is smoother than its reference.
  std::optional<bool> is_smoothed;
};

/// Returns the changes of scale and position that are gross, or that are large and explain most of the error.
std::vector<Difference> find_placement_differences(const PlacementEvidence& evidence);

/// Returns the RMS distance of a vertex from the mean of its neighbours, in model units.
double measure_umbrella_length(const Mesh& mesh);

}  // namespace meshjury::stimuli::comparison
