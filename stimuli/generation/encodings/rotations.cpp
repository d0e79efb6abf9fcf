#include "stimuli/generation/encodings/rotations.h"

#include <array>
#include <cmath>

#include <glm/gtc/quaternion.hpp>
#include <tbb/parallel_for.h>

#include "core/vectorised.h"
#include "stimuli/generation/encodings/algebra.h"

namespace meshjury::stimuli {
namespace {

double compute_squared_norm(const Mat3& m) {
  return glm::dot(m[0], m[0]) + glm::dot(m[1], m[1]) + glm::dot(m[2], m[2]);
}

// Horn, "Closed-form solution of absolute orientation using unit quaternions", 1987. It is slow, but works for any
// matrix.
Mat3 compute_horn_rotation(const Mat3& m) {
  const Vec3 skew(m[1][2] - m[2][1], m[2][0] - m[0][2], m[0][1] - m[1][0]);
  const double trace = m[0][0] + m[1][1] + m[2][2];
  std::array<double, 16> form{trace};
  for (int i = 0; i < 3; ++i) {
    form[i + 1] = form[4 * (i + 1)] = skew[i];
    for (int j = 0; j < 3; ++j) form[4 * (i + 1) + j + 1] = m[i][j] + m[j][i] - (i == j ? trace : 0);
  }
  const std::vector<double> q = compute_eigenpairs(form, 4).front().vector;
  return glm::mat3_cast(glm::dquat(q[0], q[1], q[2], q[3]));
}

// These put x, y and z in the first three lanes. load_point_with_padding() reads the fourth lane from the following
// memory, so it must not be used on an array's last element.
Double4 convert_point_to_lanes(const Vec3& point) { return Double4::Raw{point.x, point.y, point.z, 0}; }
Double4 load_point_with_padding(const Vec3& point) { return Double4::load_lanes(&point.x); }
Vec3 convert_lanes_to_point(const Double4& lanes) { return {lanes[0], lanes[1], lanes[2]}; }

Mat3 compute_aligning_rotation(std::span<const Vec3> positions, const Vec3& centroid, std::span<const Vec3> target) {
  return compute_nearest_rotation(run_vectorised([&] {
    const Double4 origin = convert_point_to_lanes(centroid);
    Double4 x, y, z;
    const auto accumulate_covariance = [&](const Double4& centred, const Vec3& target_point) {
      x += centred * target_point.x;
      y += centred * target_point.y;
      z += centred * target_point.z;
    };
    for (std::size_t v = 0; v + 1 < positions.size(); ++v)
      accumulate_covariance(load_point_with_padding(positions[v]) - origin, target[v]);
    accumulate_covariance(convert_point_to_lanes(positions.back()) - origin, target.back());
    return Mat3(convert_lanes_to_point(x), convert_lanes_to_point(y), convert_lanes_to_point(z));
  }));
}

void accumulate_registered_positions(std::span<const Vec3> positions, const RigidPose& pose, std::span<Double4> sums) {
  run_vectorised([positions, sums, inverse_rotation = glm::transpose(pose.rotation), centroid = pose.centroid] {
    const std::array columns{convert_point_to_lanes(inverse_rotation[0]), convert_point_to_lanes(inverse_rotation[1]),
                             convert_point_to_lanes(inverse_rotation[2])};
    const Double4 shift = convert_point_to_lanes(inverse_rotation * centroid);
    Double4* sum = sums.data();
    for (const Vec3& p : positions) *sum++ += (columns[0] * p.x + columns[1] * p.y) + (columns[2] * p.z - shift);
  });
}

}  // namespace

// Newton's iteration: the mean of a matrix and its inverse transpose (Higham, 1986).
Mat3 compute_nearest_rotation(const Mat3& matrix) {
  const double scale = std::sqrt(compute_squared_norm(matrix) / 3);
  if (!std::isnormal(scale)) return Mat3(1);
  Mat3 x = matrix * (1 / scale);
  for (int step = 0; step < 40; ++step) {
    const Mat3 cofactors(glm::cross(x[1], x[2]), glm::cross(x[2], x[0]), glm::cross(x[0], x[1]));
    const double determinant = glm::dot(x[0], cofactors[0]);
    if (determinant < 1e-6) break;
    const Mat3 change = cofactors * (0.5 / determinant) - x * 0.5;
    x += change;
    if (compute_squared_norm(change) < 1e-15) return x;  // the error left is about the square of the change
  }
  return compute_horn_rotation(matrix * (1 / scale));
}

Vec3 convert_to_rotation_vector(const Mat3& rotation) {
  const glm::dquat q = glm::quat_cast(rotation);
  const Vec3 axis(q.x, q.y, q.z);
  const double sine = glm::length(axis);
  return sine > 0 ? axis * (std::copysign(2.0, q.w) * std::atan(sine / std::abs(q.w)) / sine) : Vec3(0);
}

Mat3 convert_to_rotation_matrix(const Vec3& vector) {
  const double angle = glm::length(vector);
  if (angle == 0) return Mat3(1);
  return glm::mat3_cast(glm::dquat(std::cos(angle / 2), vector * (std::sin(angle / 2) / angle)));
}

void RigidPose::restore_positions(std::span<Vec3> registered) const {
  const RigidPose pose = *this;  // a local copy is not reloaded after each store
  for (Vec3& position : registered) position = pose.rotation * position + pose.centroid;
}

Vec3 compute_centroid(std::span<const Vec3> positions) {
  Vec3 sum(0);
  for (const Vec3& position : positions) sum += position;
  return sum / static_cast<double>(positions.size());
}

RigidPose register_positions(std::span<Vec3> positions, std::span<const Vec3> target) {
  const Vec3 centroid = compute_centroid(positions);
  const Mat3 rotation = compute_aligning_rotation(positions, centroid, target);
  const Mat3 inverse_rotation = glm::transpose(rotation);
  for (Vec3& position : positions) position = inverse_rotation * (position - centroid);
  return {rotation, centroid};
}

std::vector<Vec3> compute_procrustes_mean(std::span<const std::span<const Vec3>> shapes) {
  std::vector<Vec3> mean(shapes[0].begin(), shapes[0].end());
  RigidPose{.centroid = -compute_centroid(mean)}.restore_positions(mean);
  std::vector<Vec3> centroids(shapes.size());
  // Sums use fixed partitions, so that the result does not depend on the thread count.
  std::array<std::vector<Double4>, 8> partial_sums;
  for (int iteration = 0; iteration < 100; ++iteration) {
    tbb::parallel_for(std::size_t{0}, partial_sums.size(), [&](std::size_t partition) {
      partial_sums[partition].assign(mean.size(), Double4());
      for (std::size_t i = partition; i < shapes.size(); i += partial_sums.size()) {
        if (iteration == 0) centroids[i] = compute_centroid(shapes[i]);
        const Mat3 rotation = compute_aligning_rotation(shapes[i], centroids[i], mean);
        accumulate_registered_positions(shapes[i], {rotation / static_cast<double>(shapes.size()), centroids[i]},
                                        partial_sums[partition]);
      }
    });
    std::vector<Vec3> next(mean.size(), Vec3(0));
    for (const std::vector<Double4>& partition : partial_sums) {
      for (std::size_t v = 0; v < next.size(); ++v) next[v] += convert_lanes_to_point(partition[v]);
    }
    double squared_change = 0;
    double squared_size = 0;
    for (std::size_t v = 0; v < next.size(); ++v) {
      squared_change += glm::dot(next[v] - mean[v], next[v] - mean[v]);
      squared_size += glm::dot(next[v], next[v]);
    }
    mean = std::move(next);
    if (squared_change <= 1e-16 * squared_size) break;
  }
  return mean;
}

}  // namespace meshjury::stimuli
