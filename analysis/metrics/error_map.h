#pragma once

#include <span>

#include "stimuli/geometry/mesh.h"

namespace meshjury::metrics {

/// Returns the colour at `fraction`, clamped to [0, 1], on a dark-to-light ramp suitable for colour-blind readers.
stimuli::Color get_ramp_color(double fraction);

/// Returns the 99th percentile of `map`, so that a few outliers do not compress the colour scale. It is 0 only if all
/// values are 0.
double compute_map_scale_max(std::span<const float> map);

/// Returns the geometry of `mesh` with `map` (one value per position) as vertex colours, on a scale from 0 to
/// `scale_max`.
stimuli::Mesh color_mesh_by_map(const stimuli::Mesh& mesh, std::span<const float> map, double scale_max);

}  // namespace meshjury::metrics
