#pragma once

#include <cstdint>

namespace meshjury::stimuli {

// docs/meshes.md states these.
constexpr std::uintmax_t max_image_file_bytes = std::uintmax_t{1} << 30;
constexpr int max_image_side = 16'384;

}  // namespace meshjury::stimuli
