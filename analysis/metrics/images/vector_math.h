#pragma once

#include <bit>
#include <cstdint>
#include <numbers>

// Unlike the standard library's, these can be vectorised and are the same on every machine. Errors are about 2e-7.
// Highway's Log2 and Exp are not used because their results depend on whether the processor has fused multiply-add.

namespace meshjury::metrics {

/// Requires x >= 0. Returns about -127 for 0.
inline float approximate_log2(float x) {
  const auto bits = std::bit_cast<std::int32_t>(x);
  const std::int32_t exponent = (bits - std::bit_cast<std::int32_t>(std::numbers::sqrt2_v<float> / 2)) >> 23;
  const auto mantissa = std::bit_cast<float>(bits - exponent * (1 << 23));
  const float t = (mantissa - 1) / (mantissa + 1);
  const float t2 = t * t;
  const float atanh = t + t * t2 * (1.0F / 3 + t2 * (1.0F / 5 + t2 * (1.0F / 7)));
  return static_cast<float>(exponent) + 2 * std::numbers::log2e_v<float> * atanh;
}

/// Clamps the result between 2^-100 and 2^100, to avoid infinities and slow subnormal numbers.
inline float approximate_exp2(float x) {
  x = x < -100 ? -100 : x;
  x = x > 100 ? 100 : x;
  const auto biased = static_cast<std::int32_t>(x + 127.5F);
  const float t = (x - static_cast<float>(biased - 127)) * std::numbers::ln2_v<float>;
  const float tail = 1.0F / 6 + t * (1.0F / 24 + t * (1.0F / 120 + t * (1.0F / 720)));
  return std::bit_cast<float>(biased << 23) * (1 + t * (1 + t * (0.5F + t * tail)));
}

inline float approximate_pow(float base, float exponent) {
  const float power = approximate_exp2(exponent * approximate_log2(base));
  return base > 0 ? power : 0;
}

}  // namespace meshjury::metrics
