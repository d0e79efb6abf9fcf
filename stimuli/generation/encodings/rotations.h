#pragma once

#include <span>
#include <vector>

#include <glm/mat3x3.hpp>

#include "stimuli/geometry/mesh.h"

namespace meshjury::stimuli {

using Mat3 = glm::dmat3;

/// Returns the rotation R of the polar decomposition `matrix` = R S. It is never a reflection, and is finite for any
/// finite matrix.
Mat3 compute_nearest_rotation(const Mat3& matrix);

/// Returns the logarithm of `rotation`: the axis times the angle in radians, which is at most pi.
Vec3 convert_to_rotation_vector(const Mat3& rotation);
Mat3 convert_to_rotation_matrix(const Vec3& vector);

/// The pose of a mesh before registration: original = rotation * registered + centroid.
struct RigidPose {
  Mat3 rotation{1};
  Vec3 centroid{0};

  void restore_positions(std::span<Vec3> registered) const;
};

Vec3 compute_centroid(std::span<const Vec3> positions);

/// Rigidly aligns `positions`, without scaling, to `target`, whose centroid must be the origin. Returns the original
/// pose.
RigidPose register_positions(std::span<Vec3> positions, std::span<const Vec3> target);

/// Returns the mean of `shapes` after registering each to it (generalised Procrustes analysis), oriented like the first
/// shape.
std::vector<Vec3> compute_procrustes_mean(std::span<const std::span<const Vec3>> shapes);

}  // namespace meshjury::stimuli
