#pragma once

#include <array>

#include "analysis/metrics/images/vector_math.h"

namespace meshjury::metrics {

/// Returns the linear light, from 0 to 1, of each 8-bit sRGB value.
const std::array<float, 256>& get_linear_levels();

/// CIE XYZ, normalised by the display's white point (D65).
struct Tristimulus {
  float x, y, z;
};

struct Lab {
  float lightness, a, b;
};

inline Tristimulus convert_to_tristimulus(float red, float green, float blue) {
  return {0.43389539F * red + 0.37624237F * green + 0.18986224F * blue,
          0.21263682F * red + 0.71518298F * green + 0.07218020F * blue,
          0.01775242F * red + 0.10946563F * green + 0.87278195F * blue};
}

inline float compute_lab_response(float ratio) {
  constexpr float knee = 6.0F / 29;
  const float root = approximate_exp2(approximate_log2(ratio) * (1.0F / 3));
  return ratio > knee * knee * knee ? root : ratio * (1 / (3 * knee * knee)) + 4.0F / 29;
}

inline Lab convert_to_lab(Tristimulus color) {
  const float y = compute_lab_response(color.y);
  return {116 * y - 16, 500 * (compute_lab_response(color.x) - y), 200 * (y - compute_lab_response(color.z))};
}

}  // namespace meshjury::metrics
