#include "stimuli/render/crease_normals.h"

#include <algorithm>
#include <cmath>

#include <glm/trigonometric.hpp>

#include "stimuli/geometry/adjacency.h"
#include "stimuli/geometry/normals.h"

namespace meshjury::render {
namespace {

/// Comparing all pairs takes quadratic time, so a creased vertex with more triangles than this uses face normals.
constexpr std::size_t max_compared_triangles = 512;

/// Keeps an edge of exactly the crease angle, as on a hexagonal nut, from depending on rounding.
constexpr double crease_margin_deg = 0.01;

glm::vec3 normalize_normal_sum(const glm::vec3& sum) {
  const float length = glm::length(sum);
  return length > 1e-6F ? sum / length : glm::vec3(0);
}

float compute_cosine_limit(double crease_deg, double fraction) {
  return crease_deg >= 180 ? -2.0F
                           : static_cast<float>(std::cos(glm::radians(crease_deg - crease_margin_deg) * fraction));
}

}  // namespace

CreaseNormals::CreaseNormals(const stimuli::Mesh& welded, double crease_deg)
    : mesh_(&welded),
      min_cosine_(compute_cosine_limit(crease_deg, 1)),
      min_half_cosine_(compute_cosine_limit(crease_deg, 0.5)) {
  faces_.reserve(welded.triangles.size());
  for (const stimuli::Triangle& triangle : welded.triangles) {
    std::array<stimuli::Vec3, 3> sides;
    for (int i = 0; i < 3; ++i) {
      sides[i] = stimuli::normalize_or_zero(welded.positions[triangle[(i + 1) % 3]] - welded.positions[triangle[i]]);
    }
    Face face{stimuli::normalize_or_zero(stimuli::compute_area_normal(welded, triangle)), {}};
    for (int i = 0; i < 3; ++i) {
      const auto cosine = static_cast<float>(-glm::dot(sides[i], sides[(i + 2) % 3]));
      face.corner_angles[i] = std::acos(std::clamp(cosine, -1.0F, 1.0F));
    }
    faces_.push_back(face);
  }
}

std::span<const glm::vec3> CreaseNormals::compute_corner_normals(std::uint32_t vertex,
                                                                 std::span<const std::uint32_t> triangles) {
  weighted_.clear();
  glm::vec3 total(0);
  for (const std::uint32_t triangle : triangles) {
    const Face& face = faces_[triangle];
    weighted_.push_back(face.normal *
                        face.corner_angles[stimuli::find_corner_index(mesh_->triangles[triangle], vertex)]);
    total += weighted_.back();
  }
  const glm::vec3 mean = normalize_normal_sum(total);
  result_.assign(triangles.size(), mean);
  // Triangles within half the crease angle of their mean are within the full crease angle of each other.
  const auto is_near_mean = [&](std::uint32_t t) { return glm::dot(faces_[t].normal, mean) > min_half_cosine_; };
  if (std::ranges::all_of(triangles, is_near_mean)) return result_;

  for (std::size_t i = 0; i < triangles.size(); ++i) {
    const glm::vec3& face_normal = faces_[triangles[i]].normal;
    result_[i] = face_normal;
    if (triangles.size() > max_compared_triangles) continue;
    glm::vec3 sum(0);
    for (std::size_t j = 0; j < triangles.size(); ++j) {
      if (glm::dot(face_normal, faces_[triangles[j]].normal) > min_cosine_) sum += weighted_[j];
    }
    result_[i] = normalize_normal_sum(sum);
  }
  return result_;
}

}  // namespace meshjury::render
