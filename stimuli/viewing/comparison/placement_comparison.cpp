#include "stimuli/viewing/comparison/placement_comparison.h"

#include <algorithm>
#include <cmath>
#include <format>

#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>

namespace meshjury::stimuli::comparison {
namespace {

constexpr double min_unfair_shift = 0.04;
constexpr double min_unfair_size_ratio = 1.07;
constexpr double max_explained_error_ratio = 0.4;

/// A rotation about a point near the centroid, such as the origin, also moves the centroid.
constexpr double max_shift_by_rotation = 0.2;

// Beyond these, the shape does not matter.
constexpr double gross_shift = 0.5;
constexpr double gross_size_ratio = 4;

bool is_rescaled(const PlacementEvidence& evidence, double size_ratio, bool is_explained) {
  const double error = evidence.fit.error;
  if (size_ratio >= 1) return size_ratio > gross_size_ratio || (size_ratio > min_unfair_size_ratio && is_explained);
  // Smoothing shrinks too, but it changes the shape on the way.
  if (evidence.is_smoothed == true) return size_ratio < 0.03 || (size_ratio < 0.6 && error < 2 * min_visible_error);
  if (size_ratio < 1 / gross_size_ratio) return true;
  return size_ratio < 1 / min_unfair_size_ratio && is_explained &&
         (evidence.is_smoothed == false || error < std::max(min_visible_error, 0.1 * evidence.identity_error));
}

}  // namespace

bool changes_orientation(const Similarity& transform) {
  return transform.is_reflection() || transform.get_angle_deg() >= min_visible_angle_deg;
}

Difference describe_orientation(const Similarity& transform) {
  if (transform.is_reflection()) return {DifferenceKind::orientation, "is mirrored against its reference"};
  glm::dquat rotation = glm::quat_cast(transform.get_inverse().rotation);
  if (rotation.w < 0) rotation = -rotation;
  const Vec3 axis = glm::round(glm::axis(rotation) * 10.0) / 10.0 + 0.0;  // adding 0 turns -0 into 0
  return {DifferenceKind::orientation,
          std::format("is rotated against its reference, by {:.0f} degrees about the axis ({:g}, {:g}, {:g})",
                      transform.get_angle_deg(), axis.x, axis.y, axis.z)};
}

std::vector<Difference> find_placement_differences(const PlacementEvidence& evidence) {
  const Similarity inverse = evidence.fit.transform.get_inverse();
  const double size_ratio = inverse.scale;
  const double shift = glm::distance(inverse(evidence.reference_centroid), evidence.reference_centroid);
  const bool is_explained = evidence.fit.error < max_explained_error_ratio * evidence.identity_error;
  std::vector<Difference> differences;
  double shift_tolerance = changes_orientation(inverse) ? max_shift_by_rotation : 0;
  if (is_rescaled(evidence, size_ratio, is_explained)) {
    differences.push_back(
        {DifferenceKind::scale, std::format("is rescaled to {:.3g} times the size of its reference", size_ratio)});
  } else if (size_ratio < 1) {
    shift_tolerance += (1 - size_ratio) / 2;  // smoothing contracts a mesh towards where its vertices are dense
  }
  if (shift > gross_shift || (is_explained && shift > min_unfair_shift + shift_tolerance)) {
    differences.push_back(
        {DifferenceKind::position, std::format("is moved by {:.1f}% of its reference's box diagonal", 100 * shift)});
  }
  return differences;
}

double measure_umbrella_length(const Mesh& mesh) {
  std::vector<Vec3> offset_sums(mesh.positions.size(), Vec3(0));
  std::vector<double> neighbor_counts(mesh.positions.size());
  for (const Triangle& triangle : mesh.triangles) {
    const Vec3 corner_sum = mesh.positions[triangle[0]] + mesh.positions[triangle[1]] + mesh.positions[triangle[2]];
    for (const std::uint32_t vertex : triangle) {
      offset_sums[vertex] += corner_sum - 3.0 * mesh.positions[vertex];
      neighbor_counts[vertex] += 2;
    }
  }
  double sum = 0;
  for (std::size_t vertex = 0; vertex < offset_sums.size(); ++vertex) {
    const Vec3 offset = offset_sums[vertex] / std::max(neighbor_counts[vertex], 1.0);
    sum += glm::dot(offset, offset);
  }
  return std::sqrt(sum / static_cast<double>(offset_sums.size()));
}

}  // namespace meshjury::stimuli::comparison
