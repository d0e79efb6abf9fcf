#pragma once

#include <algorithm>
#include <span>

#include "core/context.h"
#include "stimuli/geometry/normals.h"
#include "stimuli/io/mesh_file.h"
#include "tests/helpers/checks.h"
#include "tests/helpers/temporary_directory.h"
#include "tests/helpers/test_paths.h"
#include "tests/stimuli/mesh_invariants.h"

namespace meshjury::test {

inline fs::path get_seed_path(const fs::path& relative) { return get_source_path("tests/fuzz/seeds") / relative; }

inline stimuli::Mesh read_mesh_from_bytes(const std::string& name, std::string_view bytes) {
  const TemporaryDirectory directory;
  return stimuli::read_mesh(directory.create_file(name, bytes), Context());
}

inline std::string capture_mesh_error(const std::string& name, std::string_view bytes) {
  return capture_error_message([&] { read_mesh_from_bytes(name, bytes); });
}

inline double compute_max_displacement(std::span<const stimuli::Vec3> before, std::span<const stimuli::Vec3> after) {
  REQUIRE(before.size() == after.size());
  double max_displacement = 0;
  for (std::size_t v = 0; v < before.size(); ++v) {
    const double displacement = glm::distance(before[v], after[v]);
    if (std::isnan(displacement)) return displacement;
    max_displacement = std::max(max_displacement, displacement);
  }
  return max_displacement;
}

/// The unit square in x and y, facing +z, with `side` x `side` vertices and the heights that `height(x, y)` gives.
template <typename Height>
stimuli::Mesh make_height_field(std::uint32_t side, const Height& height) {
  stimuli::Mesh mesh;
  for (std::uint32_t v = 0; v < side * side; ++v) {
    const std::uint32_t row = v / side;
    const double x = v % side / (side - 1.0);
    const double y = row / (side - 1.0);
    mesh.positions.emplace_back(x, y, height(x, y));
    if (x < 1 && y < 1)
      mesh.triangles.insert(mesh.triangles.end(), {{v, v + 1, v + side + 1}, {v, v + side + 1, v + side}});
  }
  return mesh;
}

inline stimuli::Mesh make_flat_grid(std::uint32_t side) {
  return make_height_field(side, [](double, double) { return 0.0; });
}

inline stimuli::Mesh make_wavy_grid(std::uint32_t side) {
  return make_height_field(side, [](double x, double y) { return 0.1 * std::sin(5 * x) * std::cos(4 * y); });
}

}  // namespace meshjury::test
