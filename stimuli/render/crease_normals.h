#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "stimuli/geometry/mesh.h"

namespace meshjury::render {

/// Shading normals. Each corner gets the angle-weighted mean over the triangles at its vertex that meet the corner's
/// triangle at less than the crease angle. The result does not depend on the order of vertices or triangles.
class CreaseNormals {
 public:
  CreaseNormals(const stimuli::Mesh& welded, double crease_deg);

  /// Returns the normal at `vertex` for each of `triangles`: a unit vector, or zero if it is undefined; never NaN. The
  /// span is valid until the next call.
  std::span<const glm::vec3> compute_corner_normals(std::uint32_t vertex, std::span<const std::uint32_t> triangles);

 private:
  struct Face {
    glm::vec3 normal;
    glm::vec3 corner_angles;
  };

  const stimuli::Mesh* mesh_;
  float min_cosine_;
  float min_half_cosine_;
  std::vector<Face> faces_;
  std::vector<glm::vec3> weighted_;
  std::vector<glm::vec3> result_;
};

}  // namespace meshjury::render
