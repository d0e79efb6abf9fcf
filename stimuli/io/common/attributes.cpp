#include "stimuli/io/common/attributes.h"

#include <algorithm>
#include <cmath>

#include "stimuli/geometry/normals.h"

namespace meshjury::stimuli {

void normalize_colors(std::vector<Color>& colors, std::size_t count) {
  if (colors.empty()) return;
  colors.resize(count, missing_color);
  const bool is_byte_range = std::any_of(colors.begin(), colors.end(),
                                         [](const Color& color) { return std::max({color.r, color.g, color.b}) >= 2; });
  for (Color& color : colors) {
    color = color == missing_color ? Color(1) : glm::clamp(is_byte_range ? color / 255.0F : color, 0.0F, 1.0F);
  }
}

void replace_invalid_normals(Mesh& mesh) {
  for (std::size_t corner = 0; corner < mesh.corner_normals.size(); ++corner) {
    glm::vec3& normal = mesh.corner_normals[corner];
    if (std::isnormal(glm::dot(normal, normal))) continue;
    normal = normalize_or_zero(compute_area_normal(mesh, mesh.triangles[corner / 3]));
    if (normal == glm::vec3(0)) normal.z = 1;  // a zero-area triangle covers no pixel, so any direction works
  }
}

}  // namespace meshjury::stimuli
