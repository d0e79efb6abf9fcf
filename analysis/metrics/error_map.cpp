#include "analysis/metrics/error_map.h"

#include <algorithm>
#include <array>
#include <vector>

#include <glm/common.hpp>

namespace meshjury::metrics {

stimuli::Color get_ramp_color(double fraction) {
  // Nine even steps of viridis (van der Walt and Smith, CC0).
  static const std::array<stimuli::Color, 9> steps{{{68, 1, 84},
                                                    {71, 45, 123},
                                                    {59, 82, 139},
                                                    {44, 114, 142},
                                                    {33, 145, 140},
                                                    {40, 174, 128},
                                                    {94, 201, 98},
                                                    {173, 220, 48},
                                                    {253, 231, 37}}};
  const double position = (fraction > 0 ? std::min(fraction, 1.0) : 0) * (steps.size() - 1);
  const std::size_t step = std::min(static_cast<std::size_t>(position), steps.size() - 2);
  return glm::mix(steps[step], steps[step + 1], static_cast<float>(position - step)) / 255.0F;
}

double compute_map_scale_max(std::span<const float> map) {
  if (map.empty()) return 0;
  std::vector<float> values(map.begin(), map.end());
  const auto percentile = values.begin() + (values.size() * 99 + 99) / 100 - 1;
  std::nth_element(values.begin(), percentile, values.end());
  return *percentile > 0 ? *percentile : *std::max_element(percentile, values.end());
}

stimuli::Mesh color_mesh_by_map(const stimuli::Mesh& mesh, std::span<const float> map, double scale_max) {
  stimuli::Mesh colored{.positions = mesh.positions, .triangles = mesh.triangles};
  colored.vertex_colors.reserve(map.size());
  for (const float value : map) colored.vertex_colors.push_back(get_ramp_color(scale_max > 0 ? value / scale_max : 0));
  return colored;
}

}  // namespace meshjury::metrics
