#pragma once

#include <cstdint>

#include "analysis/metrics/geometry/surface.h"
#include "stimuli/geometry/adjacency.h"

namespace meshjury::metrics {

/// Returns true only if a patch of faces containing `start` lies within `max_height` above or below every point of
/// `triangle`. It returns false at boundaries, folds and large patches, so false is inconclusive.
bool is_triangle_covered(const Corners& triangle, const Surface& surface, const stimuli::Adjacency& vertex_faces,
                         std::uint32_t start, double max_height);

}  // namespace meshjury::metrics
