#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <utility>

namespace meshjury {

/// SplitMix64. The standard library's distributions and shuffle differ between compilers, and a trial order must not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t draw_uint64() {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15ULL;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL;
    return z ^ (z >> 31);
  }

  /// Returns an integer in [0, count). The modulo bias, count / 2^64, is negligible for any study.
  std::size_t draw_index(std::size_t count) { return static_cast<std::size_t>(draw_uint64() % count); }

  /// Returns a value in [0, 1).
  double draw_uniform() { return static_cast<double>(draw_uint64() >> 11) * 0x1p-53; }
  double draw_uniform(double low, double high) { return low + (high - low) * draw_uniform(); }
  bool draw_bernoulli(double probability) { return draw_uniform() < probability; }

  /// Returns a standard normal value. Its last digit depends on the maths library, so do not use it for trial orders.
  double draw_normal() {
    const double radius = std::sqrt(-2 * std::log(1 - draw_uniform()));
    return radius * std::cos(2 * std::numbers::pi * draw_uniform());
  }

  template <typename Items>
  void shuffle_items(Items& items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[draw_index(i)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace meshjury
