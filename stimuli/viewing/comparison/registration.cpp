#include "stimuli/viewing/comparison/registration.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <Eigen/Cholesky>
#include <Eigen/SVD>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <glm/matrix.hpp>

#include "core/random.h"

namespace meshjury::stimuli::comparison {
namespace {

constexpr std::size_t screening_sample_count = 32;
constexpr std::size_t refinement_sample_count = 160;
constexpr std::size_t error_sample_count = 384;
constexpr std::size_t refined_candidate_count = 4;
constexpr int max_icp_iteration_count = 12;
constexpr double min_icp_scale_ratio = 0.8;
constexpr int sweep_step_count = 24;
constexpr int random_rotation_count = 300;

/// A planar or bilaterally symmetric shape fits a reflection as well as a rotation, which is the likelier cause.
constexpr double reflection_penalty = 1.3;

struct SingularVectors {
  glm::dmat3 left;
  Vec3 values;  ///< descending
  glm::dmat3 right;
};

SingularVectors decompose_matrix(const glm::dmat3& matrix) {
  const Eigen::JacobiSVD<Eigen::Matrix3d> svd(Eigen::Matrix3d(glm::value_ptr(matrix)),
                                              Eigen::ComputeFullU | Eigen::ComputeFullV);
  return {glm::make_mat3(svd.matrixU().data()), glm::make_vec3(svd.singularValues().data()),
          glm::make_mat3(svd.matrixV().data())};
}

glm::dmat3 make_rotation(const Vec3& axis, double angle) { return glm::mat3_cast(glm::angleAxis(angle, axis)); }

/// Returns `transform` followed by a rotation and a scaling about `pivot`.
Similarity compose_about(const Similarity& transform, const Vec3& pivot, const glm::dmat3& rotation, double scale = 1) {
  return {rotation * transform.rotation, scale * transform.scale,
          pivot + scale * (rotation * (transform.translation - pivot))};
}

/// Returns the 48 signed permutations of the axes, the identity first.
std::vector<glm::dmat3> list_axis_permutations() {
  std::vector<glm::dmat3> matrices;
  std::array order{0, 1, 2};
  do {
    for (unsigned signs = 0; signs < 8; ++signs) {
      glm::dmat3& matrix = matrices.emplace_back(0);
      for (int axis = 0; axis < 3; ++axis) matrix[axis][order[axis]] = (signs >> axis & 1U) != 0 ? -1 : 1;
    }
  } while (std::ranges::next_permutation(order).found);
  return matrices;
}

/// Returns the rotations and reflections that align the most distinct principal axis, in steps about that axis. The
/// other two axes are undetermined in a shape with rotational symmetry.
std::vector<glm::dmat3> list_principal_alignments(const PointMoments& version, const PointMoments& reference) {
  const glm::dmat3 version_axes = decompose_matrix(version.covariance).left;
  const auto [reference_axes, variances, unused] = decompose_matrix(reference.covariance);
  const int distinct = variances.x - variances.y > variances.y - variances.z ? 0 : 2;
  std::vector<glm::dmat3> matrices;
  for (unsigned signs = 0; signs < 4; ++signs) {
    glm::dmat3 axes = reference_axes;
    if ((signs & 1U) != 0) axes[distinct] *= -1;
    if ((signs & 2U) != 0) axes[1] *= -1;
    for (int step = 0; step < sweep_step_count; ++step) {
      matrices.push_back(make_rotation(axes[distinct], 2 * std::numbers::pi * step / sweep_step_count) * axes *
                         glm::transpose(version_axes));
    }
  }
  return matrices;
}

double get_penalized_error(const SimilarityFit& fit) {
  return fit.error * (fit.transform.is_reflection() ? reflection_penalty : 1 + fit.transform.get_angle_deg() / 1800);
}

void keep_best_candidates(std::vector<SimilarityFit>& fits, std::size_t count) {
  std::ranges::stable_sort(fits, {}, get_penalized_error);
  fits.resize(std::min(count, fits.size()));
}

/// Returns the RMS distance of the first `sample_count` samples of `source` from `target`.
double measure_directed_error(const SampledSurface& source, const SampledSurface& target, const Similarity& transform,
                              std::size_t sample_count, double max_distance = max_surface_distance) {
  double sum = 0;
  for (const Vec3& position : std::span(source.positions).first(sample_count)) {
    const double distance = target.measure_distance(transform(position), max_distance);
    sum += distance * distance;
  }
  return std::sqrt(sum / static_cast<double>(sample_count));
}

}  // namespace

Similarity Similarity::get_inverse() const {
  const glm::dmat3 inverse = glm::transpose(rotation);
  return {inverse, 1 / scale, -(inverse * translation) / scale};
}

bool Similarity::is_reflection() const { return glm::determinant(rotation) < 0; }

double Similarity::get_angle_deg() const {
  return glm::degrees(std::acos(std::clamp((rotation[0][0] + rotation[1][1] + rotation[2][2] - 1) / 2, -1.0, 1.0)));
}

Similarity match_moments(const PointMoments& version, const PointMoments& reference, const glm::dmat3& rotation) {
  const double scale = reference.spread / version.spread;
  return {rotation, scale, reference.centroid - scale * (rotation * version.centroid)};
}

double measure_point_error(std::span<const Vec3> version, std::span<const Vec3> reference,
                           const Similarity& transform) {
  double sum = 0;
  for (std::size_t i = 0; i < version.size(); ++i) {
    const Vec3 offset = transform(version[i]) - reference[i];
    sum += glm::dot(offset, offset);
  }
  return std::sqrt(sum / static_cast<double>(version.size()));
}

SimilarityFit fit_corresponding_points(std::span<const Vec3> version, std::span<const Vec3> reference) {
  const PointMoments version_moments = compute_point_moments(version);
  const PointMoments reference_moments = compute_point_moments(reference);
  glm::dmat3 covariance(0);
  for (std::size_t i = 0; i < version.size(); ++i) {
    covariance += glm::outerProduct(reference[i] - reference_moments.centroid, version[i] - version_moments.centroid);
  }
  SingularVectors svd = decompose_matrix(covariance);
  std::array<SimilarityFit, 2> fits;
  for (SimilarityFit& fit : fits) {
    fit.transform = match_moments(version_moments, reference_moments, svd.left * glm::transpose(svd.right));
    fit.error = measure_point_error(version, reference, fit.transform) + 1e-9;  // so that the penalty breaks a tie at 0
    svd.left[2] *= -1;
  }
  return std::ranges::min(fits, {}, get_penalized_error);
}

double measure_surface_error(const SampledSurface& version, const SampledSurface& reference,
                             const Similarity& transform) {
  const double forward = measure_directed_error(version, reference, transform, error_sample_count);
  const double backward =
      transform.scale * measure_directed_error(reference, version, transform.get_inverse(), error_sample_count,
                                               max_surface_distance / transform.scale);
  return std::hypot(forward, backward) / std::numbers::sqrt2;
}

SimilarityFit refine_surface_fit(const SampledSurface& version, const SampledSurface& reference,
                                 const Similarity& start, bool may_rotate) {
  using Parameters = Eigen::Matrix<double, 7, 1>;  // rotation vector, translation, logarithm of the scale
  using NormalMatrix = Eigen::Matrix<double, 7, 7>;
  constexpr double damping = 1e-3 * refinement_sample_count;  // fixes the parameters that a symmetry leaves free
  const Vec3& pivot = reference.moments.centroid;
  Similarity transform = start;
  for (int iteration = 0; iteration < max_icp_iteration_count; ++iteration) {
    NormalMatrix normal_matrix = damping * NormalMatrix::Identity();
    Parameters gradient = Parameters::Zero();
    for (const Vec3& position : std::span(version.positions).first(refinement_sample_count)) {
      const Vec3 point = transform(position);
      const PointIndex::Match match = reference.find_nearest_sample(point);
      if (!match.is_found) continue;
      const Vec3& normal = reference.normals[match.index];
      const Vec3 torque = may_rotate ? glm::cross(point - pivot, normal) : Vec3(0);
      const Parameters row{torque.x, torque.y, torque.z, normal.x, normal.y, normal.z, glm::dot(point - pivot, normal)};
      normal_matrix += row * row.transpose();
      gradient += row * glm::dot(reference.positions[match.index] - point, normal);
    }
    const Parameters step = normal_matrix.llt().solve(gradient);
    const Vec3 turn(step[0], step[1], step[2]);
    const double angle = glm::length(turn);
    transform = compose_about(transform, pivot, angle > 0 ? make_rotation(turn / angle, angle) : glm::dmat3(1),
                              std::exp(step[6]));
    transform.translation += Vec3(step[3], step[4], step[5]);
    if (step.norm() < 1e-3 || transform.scale < min_icp_scale_ratio * start.scale) break;
  }
  // One-sided ICP can shrink a version that does not fit, which the two-sided error reveals.
  return std::ranges::min({SimilarityFit{start, measure_surface_error(version, reference, start)},
                           SimilarityFit{transform, measure_surface_error(version, reference, transform)}},
                          {}, &SimilarityFit::error);
}

SimilarityFit search_surface_fit(const SampledSurface& version, const SampledSurface& reference) {
  std::vector<glm::dmat3> rotations = list_axis_permutations();
  rotations.append_range(list_principal_alignments(version.moments, reference.moments));
  std::vector<SimilarityFit> fits;
  for (const glm::dmat3& rotation : rotations) {
    const Similarity transform = match_moments(version.moments, reference.moments, rotation);
    fits.push_back({transform, measure_directed_error(version, reference, transform, screening_sample_count)});
  }
  keep_best_candidates(fits, 4 * refined_candidate_count);
  for (SimilarityFit& fit : fits) {
    fit.error = measure_directed_error(version, reference, fit.transform, refinement_sample_count);
  }
  keep_best_candidates(fits, refined_candidate_count);
  for (SimilarityFit& fit : fits) fit = refine_surface_fit(version, reference, fit.transform, /*may_rotate=*/true);
  return std::ranges::min(fits, {}, get_penalized_error);
}

Similarity search_rotation(const Similarity& start, const PointMoments& reference, const FitCost& get_cost) {
  std::vector<glm::dmat3> rotations = list_axis_permutations();
  rotations.append_range(list_principal_alignments(reference, reference));
  Random random(1);
  for (int i = 0; i < random_rotation_count; ++i) {
    rotations.push_back(glm::mat3_cast(glm::normalize(
        glm::dquat{random.draw_normal(), random.draw_normal(), random.draw_normal(), random.draw_normal()})));
  }
  std::vector<SimilarityFit> fits;
  for (const glm::dmat3& rotation : rotations) {
    const Similarity transform = compose_about(start, reference.centroid, rotation);
    fits.push_back({transform, get_cost(transform, screening_sample_count)});
  }
  keep_best_candidates(fits, 6 * refined_candidate_count);
  for (SimilarityFit& fit : fits) fit.error = get_cost(fit.transform, refinement_sample_count);
  keep_best_candidates(fits, refined_candidate_count);
  fits.push_back({start, get_cost(start, refinement_sample_count)});  // a small rotation has no other candidate nearby
  for (SimilarityFit& fit : fits) {
    // A compass search, with two passes at each step size.
    for (const double step_deg : {12, 12, 6, 6, 3, 3, 1}) {
      for (int direction = 0; direction < 6; ++direction) {
        const glm::dmat3 step =
            make_rotation(glm::dmat3(1)[direction / 2], glm::radians(direction % 2 == 0 ? step_deg : -step_deg));
        const Similarity transform = compose_about(fit.transform, reference.centroid, step);
        const double cost = get_cost(transform, refinement_sample_count);
        if (cost < fit.error) fit = {transform, cost};
      }
    }
  }
  return std::ranges::min(fits, {}, get_penalized_error).transform;
}

}  // namespace meshjury::stimuli::comparison
