#include "stimuli/generation/shapes/globe.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include <glm/common.hpp>

#include "stimuli/generation/shapes/procedural_surfaces.h"

namespace meshjury::stimuli {
namespace {

struct HeightTint {
  double height;
  Vec3 color;
};

Vec3 compute_globe_direction(double along, double around) {
  const double polar = std::numbers::pi * along;
  const double longitude = 2 * std::numbers::pi * around;
  return {-std::sin(polar) * std::sin(longitude), -std::cos(polar), -std::sin(polar) * std::cos(longitude)};
}

// Negative heights are sea.
double compute_land_height(const Vec3& direction, int octave_count) {
  return evaluate_fractal_noise(1.7 * direction + Vec3(4.3, 8.9, 2.6), octave_count) - 0.03;
}

Vec3 interpolate_height_tint(double height) {
  static const auto tints = std::to_array<HeightTint>({{-0.7, {22, 58, 118}},
                                                       {-0.15, {38, 102, 168}},
                                                       {-0.006, {104, 184, 208}},
                                                       {0.006, {228, 214, 164}},
                                                       {0.06, {120, 168, 88}},
                                                       {0.24, {62, 122, 66}},
                                                       {0.42, {176, 150, 96}},
                                                       {0.6, {128, 100, 80}},
                                                       {0.72, {245, 245, 245}}});
  std::size_t above = 1;
  while (above + 1 < tints.size() && tints[above].height < height) ++above;
  const HeightTint& below = tints[above - 1];
  const double fraction = (height - below.height) / (tints[above].height - below.height);
  return glm::mix(below.color, tints[above].color, std::clamp(fraction, 0.0, 1.0));
}

// The texture has a disc for each hemisphere. Unlike a map of longitude and latitude, that gives a pole one texture
// coordinate, so that it can be simplified.
constexpr double disc_radius = 0.47;

glm::vec2 compute_disc_uv(double along, double around, bool northern) {
  const double radius = 2 * disc_radius * (northern ? 1 - along : along);
  const double longitude = 2 * std::numbers::pi * around;
  return {((northern ? 1.5 : 0.5) + radius * std::cos(longitude)) / 2, 0.5 + radius * std::sin(longitude)};
}

double compute_distance_to_multiple(double value, double step) { return std::abs(std::remainder(value, step)); }

Image make_globe_texture() {
  Image image{.width = 1024, .height = 512};
  image.rgba.reserve(std::size_t{4} * image.width * image.height);
  for (int row = 0; row < image.height; ++row) {
    for (int column = 0; column < image.width; ++column) {
      const double x = (column % image.height + 0.5) / image.height - 0.5;
      const double y = 0.5 - (row + 0.5) / image.height;
      const double radius = std::hypot(x, y);
      const double pole_distance = radius / (2 * disc_radius);
      const double around = std::atan2(y, x) / (2 * std::numbers::pi);
      const Vec3 direction = compute_globe_direction(column < image.height ? pole_distance : 1 - pole_distance, around);
      const double height = compute_land_height(direction, 6);
      Vec3 color = interpolate_height_tint(height);
      // Thin grid lines reveal a loss of resolution earlier than coastlines do.
      const double grid_line_distance =
          std::min(compute_distance_to_multiple(radius, disc_radius / 4),
                   2 * std::numbers::pi * radius * compute_distance_to_multiple(around, 1.0 / 16));
      color = glm::mix(color, Vec3(255), 0.3 * std::max(1 - grid_line_distance * image.height, 0.0));
      color = glm::mix(color, Vec3(240, 245, 250), glm::smoothstep(0.95, 0.96, std::abs(direction.y) + 0.08 * height));
      for (int channel = 0; channel < 3; ++channel) image.rgba.push_back(static_cast<std::uint8_t>(color[channel]));
      image.rgba.push_back(255);
    }
  }
  return image;
}

}  // namespace

Mesh make_globe() {
  static const auto texture = std::make_shared<const Image>(make_globe_texture());
  Mesh mesh = make_tube(64, 128, TubeEnds::pointed, [](double along, double around) {
    const Vec3 direction = compute_globe_direction(along, around);
    const double land = std::max(0.0, compute_land_height(direction, 4));
    return direction * (1 + 0.07 * land * land / (land + 0.1));
  });
  for (std::size_t first = 0; first < mesh.corner_uvs.size(); first += 3) {
    const std::span<glm::vec2> corners(&mesh.corner_uvs[first], 3);
    const bool northern = corners[0].y + corners[1].y + corners[2].y > 1.5F;
    for (glm::vec2& uv : corners) uv = compute_disc_uv(uv.y, uv.x, northern);
  }
  mesh.materials = {{.texture_name = "globe", .texture = texture}};
  mesh.triangle_materials.assign(mesh.triangles.size(), 0);
  return mesh;
}

}  // namespace meshjury::stimuli
