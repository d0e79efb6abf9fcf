#include "stimuli/generation/shapes/shapes.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "core/error.h"
#include "core/text.h"
#include "stimuli/generation/shapes/globe.h"
#include "stimuli/generation/shapes/procedural_surfaces.h"
#include "stimuli/geometry/normals.h"

namespace meshjury::stimuli {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

Vec3 convert_from_cylindrical(double radius, double angle, double y) {
  return {radius * std::sin(angle), y, radius * std::cos(angle)};
}

Mesh make_sphere_shape() { return make_geodesic_sphere(4); }

Mesh make_cube_shape() {
  Mesh mesh;
  for (int i = 0; i < 8; ++i) mesh.positions.emplace_back(i & 1, i >> 1 & 1, i >> 2);
  mesh.triangles = {{0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6}, {0, 1, 5}, {0, 5, 4},
                    {2, 6, 7}, {2, 7, 3}, {0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}};
  return mesh;
}

// The lower half is rough, with a tilted border, so that both halves stay visible during rotation.
Mesh make_pebble_shape() {
  Mesh mesh = make_geodesic_sphere(31);
  for (Vec3& p : mesh.positions) {
    const double body = 1 + 0.16 * evaluate_gradient_noise(0.9 * p + Vec3(2.3, 5.1, 7.7));
    const double side = glm::dot(p, Vec3(0.45, -0.89, 0)) + 0.25 * evaluate_gradient_noise(1.8 * p + 3.3);
    const double grain =
        0.034 * evaluate_gradient_noise(5.5 * p + 11.5) + 0.02 * evaluate_gradient_noise(10.5 * p + 1.5);
    p *= Vec3(1, 0.8, 0.86) * (body + glm::smoothstep(-0.12, 0.12, side) * (grain - 0.015));
  }
  return mesh;
}

// A trefoil of rope with five strands.
Mesh make_knot_shape() {
  const auto evaluate_centreline = [](double t) {
    return Vec3(std::sin(t) + 2 * std::sin(2 * t), 2 * std::cos(2 * t) - std::cos(t), -1.25 * std::sin(3 * t));
  };
  return make_tube(240, 40, TubeEnds::joined, [&](double along, double around) {
    const double t = full_turn * along;
    const Vec3 forward = glm::normalize(evaluate_centreline(t + 1e-3) - evaluate_centreline(t - 1e-3));
    const Vec3 right = glm::normalize(glm::cross(forward, Vec3(0, 0, 1)));
    const double angle = full_turn * around + 3 * t;
    const double radius = 0.62 + 0.05 * std::cos(5 * full_turn * around);
    return evaluate_centreline(t) + radius * (std::cos(angle) * right + std::sin(angle) * glm::cross(forward, right));
  });
}

// A ribbed logarithmic spiral. Its last rings turn back inside and close the mouth.
Mesh make_shell_shape() {
  constexpr double mouth = 0.95;
  constexpr double growth = 0.125;  // the increase of log(size) per radian
  return make_tube(276, 36, TubeEnds::pointed, [](double along, double around) {
    const double inside = std::max(0.0, (along - mouth) / (1 - mouth));
    const double grown = std::pow(0.012 + 0.988 * std::min(along / mouth, 1.0), 1.25);
    const double depth =
        0.75 * inside * inside * (3 - 2 * inside) - 0.12 * std::sin(std::min(1.0, 3 * inside) * std::numbers::pi);
    const double angle = std::log(0.035 + 0.965 * grown) / growth - depth;
    const double size = std::exp(growth * angle);
    const double ribs = inside > 0 ? 0 : 0.045 * std::cos(full_turn * 38 * along / mouth) - 0.045;
    const double closing =
        std::sqrt(std::min(1.0, along / 0.02)) * std::sqrt(1 - inside) * (1 - 0.2 * glm::smoothstep(0.0, 0.3, inside));
    const double tube_angle = full_turn * around;
    const double radius =
        size * closing * (1 + ribs * (0.6 + 0.4 * std::cos(tube_angle)) + 0.012 * std::cos(9 * tube_angle));
    return convert_from_cylindrical(0.8 * size + 0.78 * radius * std::cos(tube_angle), angle + 1.9,
                                    -2.7 * size + 0.92 * radius * std::sin(tube_angle));
  });
}

// Evaluates the Catmull-Rom curve through `points` at `t`, from 0 to 1.
Vec3 evaluate_catmull_rom(std::span<const Vec3> points, double t) {
  const int last = static_cast<int>(points.size()) - 1;
  const int span = std::min(static_cast<int>(t * last), last - 1);
  const double s = t * last - span;
  const Vec3& a = points[std::max(span - 1, 0)];
  const Vec3& b = points[span];
  const Vec3& c = points[span + 1];
  const Vec3& d = points[std::min(span + 2, last)];
  return b + 0.5 * s * (c - a + s * (2.0 * a - 5.0 * b + 4.0 * c - d + s * (3.0 * (b - c) + d - a)));
}

Mesh make_vase_shape() {
  // Radius, height and depth of the flutes, from under the foot, over the lip, to the bottom of the neck.
  const std::vector<Vec3> profile{
      {0, 0.02, 0},      {0.3, 0.005, 0}, {0.385, 0.02, 0}, {0.375, 0.08, 0}, {0.29, 0.14, 0},   {0.29, 0.22, 0.1},
      {0.41, 0.37, 0.8}, {0.54, 0.56, 1}, {0.63, 0.77, 1},  {0.665, 0.98, 1}, {0.62, 1.18, 0.9}, {0.49, 1.33, 0.4},
      {0.35, 1.42, 0},   {0.32, 1.47, 0}, {0.265, 1.52, 0}, {0.24, 1.66, 0},  {0.28, 1.81, 0},   {0.39, 1.92, 0},
      {0.43, 1.97, 0},   {0.37, 2, 0},    {0.24, 1.87, 0},  {0.17, 1.6, 0},   {0, 1.4, 0}};
  return make_tube(88, 112, TubeEnds::pointed, [&](double along, double around) {
    const Vec3 p = evaluate_catmull_rom(profile, along);
    const double flutes = 0.045 * p.z * std::cos(14 * full_turn * around);
    return convert_from_cylindrical(p.x * (1 + flutes), full_turn * around + 0.7 * p.y, p.y);
  });
}

// A helical gear that faces +Z.
Mesh make_gear_shape() {
  constexpr int tooth_count = 18;
  constexpr auto tooth = std::to_array({0.0, 0.0, 0.0, 0.08, 0.56, 0.94, 1.0, 1.0, 1.0, 0.94, 0.56, 0.08});
  // Radius, depth and height of the teeth, from the middle of the bore over the front face to the middle of the rim.
  // The points come in close pairs, so that flat faces stay flat under smooth shading.
  std::vector<Vec3> section{
      {0.17, 0, 0},       {0.17, 0.29, 0},    {0.17, 0.305, 0}, {0.185, 0.32, 0}, {0.2, 0.32, 0},   {0.3, 0.32, 0},
      {0.315, 0.32, 0},   {0.33, 0.305, 0},   {0.33, 0.29, 0},  {0.335, 0.13, 0}, {0.36, 0.09, 0},  {0.39, 0.08, 0},
      {0.49, 0.08, 0},    {0.6, 0.08, 0},     {0.63, 0.095, 0}, {0.66, 0.205, 0}, {0.675, 0.22, 0}, {0.69, 0.22, 0},
      {0.795, 0.22, 0.9}, {0.81, 0.22, 0.96}, {0.82, 0.205, 1}, {0.82, 0.19, 1},  {0.82, 0.09, 1},  {0.82, 0, 1}};
  for (std::size_t i = section.size() - 2; i > 0; --i) section.push_back(section[i] * Vec3(1, -1, 1));
  const int ring_count = static_cast<int>(section.size());
  constexpr int side_count = tooth_count * tooth.size();
  return make_tube(ring_count, side_count, TubeEnds::joined, [&](double along, double around) {
    const Vec3& p = section[std::lround(along * ring_count)];
    const double radius = p.x + 0.18 * p.z * tooth[std::lround(around * side_count) % tooth.size()];
    const double angle = full_turn * around + 0.45 * p.y;
    return Vec3(radius * std::cos(angle), radius * std::sin(angle), p.y);
  });
}

struct Shape {
  std::string_view name;
  Mesh (*make_mesh)();
};

// A study's database identifies a shape by its name, so a modified shape needs a new name.
constexpr auto shapes = std::to_array<Shape>({{"pebble", make_pebble_shape},
                                              {"knot", make_knot_shape},
                                              {"shell", make_shell_shape},
                                              {"vase", make_vase_shape},
                                              {"gear", make_gear_shape},
                                              {"globe", make_globe},
                                              {"sphere", make_sphere_shape},
                                              {"cube", make_cube_shape}});

const Shape& find_shape(std::string_view name) {
  for (const Shape& shape : shapes) {
    if (shape.name == name) return shape;
  }
  const std::vector<std::string> names = list_shape_names();
  throw InputError("'{}' is not a built-in shape.{} They are {}.", name, format_suggestion(name, names),
                   join_strings(names, ", "));
}

bool is_inside_out(const Mesh& mesh) {
  double volume = 0;
  for (const Triangle& triangle : mesh.triangles)
    volume += glm::dot(mesh.positions[triangle[0]], compute_area_normal(mesh, triangle));
  return volume < 0;
}

}  // namespace

std::vector<std::string> list_shape_names() {
  std::vector<std::string> names;
  names.reserve(shapes.size());
  for (const Shape& shape : shapes) names.emplace_back(shape.name);
  return names;
}

void require_shape(std::string_view name) { find_shape(name); }

Mesh make_shape(std::string_view name) {
  Mesh mesh = find_shape(name).make_mesh();
  if (mesh.materials.empty()) {
    mesh.corner_uvs = {};
    if (is_inside_out(mesh)) {
      for (Triangle& triangle : mesh.triangles) std::swap(triangle[1], triangle[2]);
    }
  }
  const BoundingBox box = compute_bounding_box(mesh);
  for (Vec3& position : mesh.positions) position = (position - box.get_centre()) * (2 / box.get_longest_side());
  return mesh;
}

}  // namespace meshjury::stimuli
