#pragma once

#include <cstdint>
#include <vector>

namespace meshjury::stimuli {

/// 8-bit sRGB with alpha, top row first.
struct Image {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> rgba;
};

}  // namespace meshjury::stimuli
