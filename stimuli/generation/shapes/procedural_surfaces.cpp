#include "stimuli/generation/shapes/procedural_surfaces.h"

#include <cmath>
#include <map>
#include <numbers>

#include <glm/geometric.hpp>

#include "stimuli/geometry/adjacency.h"

namespace meshjury::stimuli {
namespace {

struct Icosahedron {
  std::vector<Vec3> corners;
  std::vector<Triangle> faces;
};

Icosahedron make_icosahedron() {
  Icosahedron solid;
  for (const double a : {-1.0, 1.0}) {
    for (const double b : {-std::numbers::phi, std::numbers::phi}) {
      solid.corners.insert(solid.corners.end(), {{0, a, b}, {a, b, 0}, {b, 0, a}});
    }
  }
  const auto are_adjacent = [&](std::uint32_t i, std::uint32_t j) {
    return i != j && glm::distance(solid.corners[i], solid.corners[j]) < 2.1;
  };
  for (std::uint32_t i = 0; i < 12; ++i) {
    for (std::uint32_t j = i + 1; j < 12; ++j) {
      for (std::uint32_t k = i + 1; k < 12; ++k) {
        const bool outwards = glm::dot(solid.corners[i], glm::cross(solid.corners[j], solid.corners[k])) > 0;
        if (outwards && are_adjacent(i, j) && are_adjacent(j, k) && are_adjacent(k, i))
          solid.faces.push_back({i, j, k});
      }
    }
  }
  return solid;
}

double evaluate_lattice_gradient(const glm::ivec3& node, const Vec3& offset) {
  std::uint32_t hash = static_cast<std::uint32_t>(node.x) * 0x8DA6B343U ^
                       static_cast<std::uint32_t>(node.y) * 0xD8163841U ^
                       static_cast<std::uint32_t>(node.z) * 0xCB1AB31FU;
  hash = (hash ^ hash >> 15) * 0x2C1B3C6DU;
  hash ^= hash >> 13;
  return glm::dot(Vec3(hash & 1023, hash >> 10 & 1023, hash >> 20 & 1023) * (1 / 511.5) - 1.0, offset);
}

}  // namespace

Mesh make_tube(int ring_count, int side_count, TubeEnds ends, const std::function<Vec3(double, double)>& surface) {
  Mesh mesh;
  const bool pointed = ends == TubeEnds::pointed;
  const auto is_pole = [&](int ring) { return pointed && (ring == 0 || ring == ring_count); };
  std::vector<std::uint32_t> ring_starts(ring_count + 1, 0);
  for (int ring = 0; ring < ring_count + (pointed ? 1 : 0); ++ring) {
    ring_starts[ring] = static_cast<std::uint32_t>(mesh.positions.size());
    for (int side = 0; side < (is_pole(ring) ? 1 : side_count); ++side) {
      mesh.positions.push_back(surface(static_cast<double>(ring) / ring_count, static_cast<double>(side) / side_count));
    }
  }
  const auto add_triangle = [&](const std::array<glm::ivec2, 3>& nodes) {
    Triangle triangle{};
    for (int i = 0; i < 3; ++i)
      triangle[i] = ring_starts[nodes[i].y] + (is_pole(nodes[i].y) ? 0 : nodes[i].x % side_count);
    if (has_repeated_vertex(triangle)) return;
    mesh.triangles.push_back(triangle);
    for (const glm::ivec2& node : nodes) mesh.corner_uvs.push_back(glm::vec2(node) / glm::vec2(side_count, ring_count));
  };
  for (int ring = 0; ring < ring_count; ++ring) {
    for (int side = 0; side < side_count; ++side) {
      add_triangle({{{side, ring}, {side + 1, ring}, {side + 1, ring + 1}}});
      add_triangle({{{side, ring}, {side + 1, ring + 1}, {side, ring + 1}}});
    }
  }
  return mesh;
}

Mesh make_geodesic_sphere(int subdivisions) {
  const Icosahedron solid = make_icosahedron();
  Mesh mesh;
  std::map<std::array<std::uint8_t, 12>, std::uint32_t> vertex_indices;  // keyed by the weights of the twelve corners
  for (const Triangle& face : solid.faces) {
    const auto intern_vertex = [&](int i, int j) {
      std::array<std::uint8_t, 12> weights{};
      weights[face[0]] = subdivisions - i - j;
      weights[face[1]] = i;
      weights[face[2]] = j;
      const auto [entry, is_new] = vertex_indices.emplace(weights, mesh.positions.size());
      if (is_new) {
        Vec3 sum(0);
        for (const std::uint32_t corner : face) sum += solid.corners[corner] * static_cast<double>(weights[corner]);
        mesh.positions.push_back(glm::normalize(sum));
      }
      return entry->second;
    };
    for (int i = 0; i < subdivisions; ++i) {
      for (int j = 0; i + j < subdivisions; ++j) {
        const Triangle upright{intern_vertex(i, j), intern_vertex(i + 1, j), intern_vertex(i, j + 1)};
        mesh.triangles.push_back(upright);
        if (i + j + 1 < subdivisions) mesh.triangles.push_back({upright[1], intern_vertex(i + 1, j + 1), upright[2]});
      }
    }
  }
  return mesh;
}

double evaluate_gradient_noise(const Vec3& point) {
  const Vec3 cell = glm::floor(point);
  const Vec3 cell_offset = point - cell;
  const Vec3 fade = cell_offset * cell_offset * cell_offset * (cell_offset * (cell_offset * 6.0 - 15.0) + 10.0);
  const auto interpolate_along_x = [&](int y, int z) {
    return glm::mix(evaluate_lattice_gradient(glm::ivec3(cell) + glm::ivec3(0, y, z), cell_offset - Vec3(0, y, z)),
                    evaluate_lattice_gradient(glm::ivec3(cell) + glm::ivec3(1, y, z), cell_offset - Vec3(1, y, z)),
                    fade.x);
  };
  return 1.5 * glm::mix(glm::mix(interpolate_along_x(0, 0), interpolate_along_x(1, 0), fade.y),
                        glm::mix(interpolate_along_x(0, 1), interpolate_along_x(1, 1), fade.y), fade.z);
}

double evaluate_fractal_noise(Vec3 point, int octave_count) {
  double sum = 0;
  double weight = 1;
  for (int octave = 0; octave < octave_count; ++octave) {
    sum += weight * evaluate_gradient_noise(point);
    point = point * 2.03 + Vec3(17.1, 3.7, 9.2);
    weight /= 2;
  }
  return sum;
}

}  // namespace meshjury::stimuli
