#include "stimuli/geometry/normals.h"

#include <cmath>

namespace meshjury::stimuli {

std::vector<Vec3> compute_vertex_normals(const Mesh& mesh, NormalWeights weights) {
  std::vector<Vec3> normals(mesh.positions.size(), Vec3(0));
  for (const Triangle& triangle : mesh.triangles) {
    Vec3 normal = compute_area_normal(mesh, triangle);
    const double twice_area = glm::length(normal);
    if (twice_area == 0) continue;
    if (weights != NormalWeights::area) normal /= twice_area;
    for (int corner = 0; corner < 3; ++corner) {
      double weight = 1;
      if (weights == NormalWeights::angle) {
        const Vec3& corner_position = mesh.positions[triangle[corner]];
        weight = std::atan2(twice_area, glm::dot(mesh.positions[triangle[(corner + 1) % 3]] - corner_position,
                                                 mesh.positions[triangle[(corner + 2) % 3]] - corner_position));
      }
      normals[triangle[corner]] += weight * normal;
    }
  }
  for (Vec3& normal : normals) normal = normalize_or_zero(normal);
  return normals;
}

}  // namespace meshjury::stimuli
