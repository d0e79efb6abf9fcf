#pragma once

// Highway's Exp is not used because its results depend on whether the processor has fused multiply-add.

#include <numbers>

#include "core/vectorised.h"

namespace meshjury::statistics {

/// Returns exp(x) for x between -700 and 700, to within a few rounding errors.
inline Double4 compute_exponential(const Double4& x) {
  constexpr double rounding_constant = 0x1.8p52;
  const Double4 shifted = x * std::numbers::log2e + rounding_constant;  // its low bits now hold the nearest integer
  const Double4 binary_exponent = shifted - rounding_constant;
  const Double4 r =
      (x - binary_exponent * 0x1.62e42feep-1) - binary_exponent * 0x1.a39ef35793c76p-33;  // ln 2 in two parts
  const Double4 r2 = r * r;
  const Double4 r4 = r2 * r2;
  const Double4 from_1 = (1.0 + r * (1.0 / 2)) + r2 * (1.0 / 6 + r * (1.0 / 24));
  const Double4 from_5 = (1.0 / 120 + r * (1.0 / 720)) + r2 * (1.0 / 5040 + r * (1.0 / 40320));
  const Double4 from_9 = (1.0 / 362880 + r * (1.0 / 3628800)) + r2 * (1.0 / 39916800 + r * (1.0 / 479001600));
  const Double4 series = 1.0 + r * (from_1 + r4 * (from_5 + r4 * from_9));
  return scale_by_power_of_two(series, shifted);
}

/// Beyond 40 either way, the logistic function is within 1e-17 of its limit.
inline Double4 clamp_logistic_argument(const Double4& t) { return max(min(t, 40.0), -40.0); }

}  // namespace meshjury::statistics
