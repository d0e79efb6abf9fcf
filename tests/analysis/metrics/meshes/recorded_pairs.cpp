#include "tests/analysis/metrics/meshes/recorded_pairs.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "core/random.h"

namespace meshjury::test {
namespace {

using stimuli::Mesh;
using stimuli::Triangle;
using stimuli::Vec3;

Random make_random_stream(std::uint64_t stream) {
  return Random(0x9E3779B97F4A7C15ULL + stream * 0xD1B54A32D192ED03ULL);
}

double get_edge_length(int level) { return std::ldexp(1.1, -level); }

/// Divides by the length, since glm::normalize multiplies by its reciprocal and rounds differently.
Vec3 scale_to_unit_length(const Vec3& vector) { return vector / glm::length(vector); }

Vec3 sample_unit_ball(Random& random) {
  while (true) {
    const Vec3 point{random.draw_uniform(-1, 1), random.draw_uniform(-1, 1), random.draw_uniform(-1, 1)};
    if (const double squared_length = glm::dot(point, point); squared_length > 1e-4 && squared_length <= 1)
      return point;
  }
}

Mesh round_positions(Mesh mesh) {
  for (Vec3& position : mesh.positions) position = glm::floor(position * 0x1p20 + 0.5) * 0x1p-20;
  return mesh;
}

/// Splits each triangle into four, `level` times, and projects the vertices onto the unit sphere.
Mesh subdivide_to_sphere(Mesh mesh, int level) {
  for (Vec3& position : mesh.positions) position = scale_to_unit_length(position);
  for (int step = 0; step < level; ++step) {
    std::map<std::uint64_t, std::uint32_t> midpoint_of_edge;
    for (const Triangle& corners : std::exchange(mesh.triangles, {})) {
      Triangle midpoints{};
      for (std::size_t side = 0; side < 3; ++side) {
        const auto [low, high] = std::minmax(corners[side], corners[(side + 1) % 3]);
        const auto [entry, is_new] =
            midpoint_of_edge.try_emplace(std::uint64_t{low} << 32 | high, mesh.positions.size());
        if (is_new) mesh.positions.push_back(scale_to_unit_length(mesh.positions[low] + mesh.positions[high]));
        midpoints[side] = entry->second;
      }
      for (std::size_t i = 0; i < 3; ++i) mesh.triangles.push_back({corners[i], midpoints[i], midpoints[(i + 2) % 3]});
      mesh.triangles.push_back(midpoints);
    }
  }
  return mesh;
}

Mesh make_icosahedron() {
  Mesh mesh{.triangles = {{0, 11, 5},  {0, 5, 1},  {0, 1, 7},  {0, 7, 10}, {0, 10, 11}, {1, 5, 9}, {5, 11, 4},
                          {11, 10, 2}, {10, 7, 6}, {7, 1, 8},  {3, 9, 4},  {3, 4, 2},   {3, 2, 6}, {3, 6, 8},
                          {3, 8, 9},   {4, 9, 5},  {2, 4, 11}, {6, 2, 10}, {8, 6, 7},   {9, 8, 1}}};
  for (int axis = 0; axis < 3; ++axis) {
    for (int corner = 0; corner < 4; ++corner) {
      Vec3& position = mesh.positions.emplace_back(0);
      position[axis] = corner % 2 == 0 ? -1 : 1;
      position[(axis + 1) % 3] = corner < 2 ? std::numbers::phi : -std::numbers::phi;
    }
  }
  return mesh;
}

Mesh make_octahedron() {
  return {.positions = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}},
          .triangles = {{0, 2, 4}, {2, 1, 4}, {1, 3, 4}, {3, 0, 4}, {2, 0, 5}, {1, 2, 5}, {3, 1, 5}, {0, 3, 5}}};
}

std::vector<Vec3> jitter_directions(std::vector<Vec3> directions, int level, std::uint64_t stream) {
  Random random = make_random_stream(stream);
  for (Vec3& direction : directions)
    direction = scale_to_unit_length(direction + get_edge_length(level) / 4 * sample_unit_ball(random));
  return directions;
}

/// A plane wave with a polynomial profile, which does not depend on the maths library.
struct PlaneWave {
  Vec3 axis;
  double frequency, phase;

  PlaneWave(Random& random, double min_frequency, double frequency_range)
      : axis(scale_to_unit_length(sample_unit_ball(random))),
        frequency(min_frequency + frequency_range * random.draw_uniform()),
        phase(random.draw_uniform()) {}

  double operator()(const Vec3& point) const {
    const double x = 2 * glm::fract(frequency * glm::dot(point, axis) + phase) - 1;
    return 2.9 * x * (1 - x * x) * (1 - 0.45 * x * x);
  }
};

/// An ellipsoid whose radius is modulated by low-frequency waves and, on one side, by high-frequency waves.
class WavyEllipsoid {
 public:
  WavyEllipsoid() {
    Random random = make_random_stream(1);
    rough_pole_ = scale_to_unit_length(sample_unit_ball(random));
    while (low_waves_.size() < 7) low_waves_.emplace_back(random, 0.35, 0.6);
    while (high_waves_.size() < 14) high_waves_.emplace_back(random, 3.5, 4.0);
  }

  /// Returns 0 on the smooth side and 1 on the rough side.
  [[nodiscard]] double get_roughness(const Vec3& direction) const {
    return glm::smoothstep(-0.2, 0.2, glm::dot(direction, rough_pole_));
  }

  [[nodiscard]] Mesh make_mesh(const std::vector<Vec3>& directions, const std::vector<Triangle>& triangles) const {
    Mesh mesh{.triangles = triangles};
    for (const Vec3& direction : directions) {
      const double high_amplitude = 0.0045 * get_roughness(direction);
      double radius = 1;
      for (const PlaneWave& wave : low_waves_) radius += 0.045 * wave(direction);
      for (const PlaneWave& wave : high_waves_) radius += high_amplitude * wave(direction);
      mesh.positions.push_back(Vec3(1, 0.8, 0.65) * radius * direction);
    }
    return round_positions(std::move(mesh));
  }

 private:
  Vec3 rough_pole_{};
  std::vector<PlaneWave> low_waves_, high_waves_;
};

}  // namespace

RecordedMeshGenerator::RecordedMeshGenerator(int level)
    : level_(level),
      sphere_(subdivide_to_sphere(make_icosahedron(), level)),
      directions_(jitter_directions(sphere_.positions, level, 2)),
      reference_(WavyEllipsoid().make_mesh(directions_, sphere_.triangles)) {}

Mesh RecordedMeshGenerator::add_noise(std::uint64_t stream, double amplitude, Region region) const {
  Mesh mesh = reference_;
  std::vector<Vec3> normals(mesh.positions.size(), Vec3(0));
  for (const Triangle& corners : mesh.triangles) {
    const Vec3& origin = mesh.positions[corners[0]];
    const Vec3 normal = glm::cross(mesh.positions[corners[1]] - origin, mesh.positions[corners[2]] - origin);
    for (const std::uint32_t vertex : corners) normals[vertex] += normal;
  }
  const WavyEllipsoid surface;
  Random random = make_random_stream(stream);
  for (std::size_t vertex = 0; vertex < normals.size(); ++vertex) {
    double weight = region == Region::everywhere ? 1 : surface.get_roughness(directions_[vertex]);
    if (region == Region::smooth_side) weight = 1 - weight;
    const double offset = amplitude * get_edge_length(level_) * weight * random.draw_uniform(-1, 1);
    mesh.positions[vertex] += offset * scale_to_unit_length(normals[vertex]);
  }
  return round_positions(std::move(mesh));
}

Mesh RecordedMeshGenerator::smooth_reference(const std::vector<double>& factors, int round_count) const {
  Mesh mesh = reference_;
  for (std::size_t step = 0; step < factors.size() * round_count; ++step) {
    std::vector<Vec3> neighbour_sums(mesh.positions.size(), Vec3(0));
    std::vector<double> degrees(mesh.positions.size());
    for (const Triangle& corners : mesh.triangles) {
      for (std::size_t i = 0; i < 3; ++i) {
        neighbour_sums[corners[i]] += mesh.positions[corners[(i + 1) % 3]];
        ++degrees[corners[i]];
      }
    }
    for (std::size_t vertex = 0; vertex < degrees.size(); ++vertex) {
      Vec3& position = mesh.positions[vertex];
      position += factors[step % factors.size()] * (neighbour_sums[vertex] / degrees[vertex] - position);
    }
  }
  return round_positions(std::move(mesh));
}

Mesh RecordedMeshGenerator::resample_surface() const {
  const Mesh sphere = subdivide_to_sphere(make_octahedron(), level_);
  return WavyEllipsoid().make_mesh(jitter_directions(sphere.positions, level_, 6), sphere.triangles);
}

Mesh RecordedMeshGenerator::remove_cap(const Mesh& mesh) const {
  Mesh result{.triangles = mesh.triangles};
  std::erase_if(result.triangles, [&](const Triangle& corners) {
    return std::ranges::any_of(corners, [&](std::uint32_t vertex) { return sphere_.positions[vertex].z >= 0.7; });
  });
  std::map<std::uint32_t, std::uint32_t> new_indices;
  for (const Triangle& corners : result.triangles) {
    for (const std::uint32_t vertex : corners) new_indices.try_emplace(vertex);
  }
  for (auto& [old_index, new_index] : new_indices) {
    new_index = static_cast<std::uint32_t>(result.positions.size());
    result.positions.push_back(mesh.positions[old_index]);
  }
  for (Triangle& corners : result.triangles) {
    for (std::uint32_t& vertex : corners) vertex = new_indices[vertex];
  }
  return result;
}

}  // namespace meshjury::test
