#pragma once

#include <cstddef>
#include <cstdint>

namespace meshjury::stimuli {

// docs/meshes.md states these.
constexpr std::uintmax_t max_mesh_file_bytes = std::uintmax_t{8} << 30;
constexpr std::size_t max_vertices = 150'000'000;
constexpr std::size_t max_triangles = 100'000'000;
constexpr std::size_t max_polygon_corners = 10'000;
constexpr std::size_t max_line_bytes = std::size_t{16} << 20;
constexpr std::size_t max_header_bytes = std::size_t{128} << 10;
constexpr std::size_t max_materials = 100'000;
constexpr int max_gltf_nesting = 100;
constexpr double max_coordinate = 1e30;  // fits a float, and products of several fit a double

constexpr std::uintmax_t max_material_file_bytes = std::uintmax_t{64} << 20;
constexpr std::uintmax_t max_npy_file_bytes = std::uintmax_t{16} << 30;

}  // namespace meshjury::stimuli
