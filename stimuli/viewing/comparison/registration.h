#pragma once

#include <functional>
#include <span>
#include <vector>

#include "stimuli/viewing/comparison/sampled_surface.h"

namespace meshjury::stimuli::comparison {

/// Maps a version onto its reference.
struct Similarity {
  glm::dmat3 rotation{1};  ///< orthogonal, so it may include a reflection
  double scale = 1;
  Vec3 translation{0};

  Vec3 operator()(const Vec3& point) const { return scale * (rotation * point) + translation; }
  [[nodiscard]] Similarity get_inverse() const;
  [[nodiscard]] bool is_reflection() const;
  /// Of a proper rotation.
  [[nodiscard]] double get_angle_deg() const;
};

struct SimilarityFit {
  Similarity transform;
  double error = 0;  ///< RMS
};

/// Returns the similarity with this rotation that equates the centroids and the spreads, which must be positive.
Similarity match_moments(const PointMoments& version, const PointMoments& reference, const glm::dmat3& rotation);

/// Returns the RMS distance between points of equal index.
double measure_point_error(std::span<const Vec3> version, std::span<const Vec3> reference, const Similarity& transform);

/// Returns the least-squares rotation between points of equal index (Kabsch), or the reflection if it is much better.
SimilarityFit fit_corresponding_points(std::span<const Vec3> version, std::span<const Vec3> reference);

/// Returns the RMS distance between the surfaces, over both directions.
double measure_surface_error(const SampledSurface& version, const SampledSurface& reference,
                             const Similarity& transform);

/// Refines `start` by point-to-plane ICP. Unless `may_rotate`, its rotation stays.
SimilarityFit refine_surface_fit(const SampledSurface& version, const SampledSurface& reference,
                                 const Similarity& start, bool may_rotate);

/// Returns the best fit over all rotations and reflections.
SimilarityFit search_surface_fit(const SampledSurface& version, const SampledSurface& reference);

/// Takes a transform and the number of samples to evaluate.
using FitCost = std::function<double(const Similarity&, std::size_t)>;

/// Returns the rotation or reflection of `start` about the reference's centroid that has the lowest cost. It uses no
/// gradient, so it also serves where the shape is symmetric and only the colours determine the orientation.
Similarity search_rotation(const Similarity& start, const PointMoments& reference, const FitCost& get_cost);

}  // namespace meshjury::stimuli::comparison
