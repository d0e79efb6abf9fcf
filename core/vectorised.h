#pragma once

// Wide instructions, chosen when the program runs. Nothing is fused, so results are the same on every processor.
// Highway is not used because its run-time dispatch re-includes one source file per translation unit, which fails in a
// unity build and needs more code in the callers than it would remove here.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace meshjury {

#ifdef __x86_64__
template <typename Work>
[[gnu::target("avx2,bmi,bmi2"), gnu::flatten]] auto run_with_avx2(const Work& work) {
  return work();
}
#endif

/// Runs `work()`, and all that can be inlined into it, with the widest instructions that this processor has.
template <typename Work>
auto run_vectorised(const Work& work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return run_with_avx2(work);
#endif
  return work();
}

/// A 32-byte vector of `Scalar`. `RawVector` is its GCC and Clang vector type, and `BitsVector` is the vector type with
/// the same number of unsigned integer lanes.
template <typename Scalar, typename RawVector, typename BitsVector>
struct alignas(32) SimdVector {
  static constexpr std::size_t count = sizeof(RawVector) / sizeof(Scalar);
  using Raw = RawVector;
  using Bits = BitsVector;
  // Clang ignores a lesser alignment on an alias.
  struct [[gnu::packed, gnu::may_alias]] Unaligned {
    Raw raw;
  };
  Raw raw{};

  SimdVector() = default;
  SimdVector(const Raw& values) : raw(values) {}
  // By way of integers, because GCC would otherwise fill the lanes in steps.
  SimdVector(Scalar value)
      : raw(reinterpret_cast<Raw>(std::bit_cast<std::remove_cvref_t<decltype(Bits{}[0])>>(value) | Bits{})) {}

  static SimdVector load_lanes(const Scalar* values) {
    SimdVector result;
    result.raw = reinterpret_cast<const Unaligned*>(values)->raw;
    return result;
  }
  void store_lanes(Scalar* values) const { reinterpret_cast<Unaligned*>(values)->raw = raw; }

  Scalar operator[](std::size_t lane) const { return raw[lane]; }
  void set(std::size_t lane, Scalar value) { raw[lane] = value; }
  [[nodiscard]] Scalar sum_lanes() const
    requires(count == 4)
  {
    return (raw[0] + raw[2]) + (raw[1] + raw[3]);
  }

  SimdVector& operator+=(const SimdVector& other) { return *this = raw + other.raw; }
  friend SimdVector operator+(const SimdVector& a, const SimdVector& b) { return a.raw + b.raw; }
  friend SimdVector operator-(const SimdVector& a, const SimdVector& b) { return a.raw - b.raw; }
  friend SimdVector operator*(const SimdVector& a, const SimdVector& b) { return a.raw * b.raw; }
  friend SimdVector operator/(const SimdVector& a, const SimdVector& b) { return a.raw / b.raw; }
  friend SimdVector min(const SimdVector& a, const SimdVector& b) { return a.raw < b.raw ? a.raw : b.raw; }
  friend SimdVector max(const SimdVector& a, const SimdVector& b) { return a.raw > b.raw ? a.raw : b.raw; }

  /// Returns `value` times 2^n, where the low mantissa bits of `exponent` hold the integer n. The result must be
  /// normal.
  friend SimdVector scale_by_power_of_two(const SimdVector& value, const SimdVector& exponent) {
    constexpr int mantissa_bits = std::numeric_limits<Scalar>::digits - 1;
    return reinterpret_cast<Raw>(reinterpret_cast<Bits>(value.raw) +
                                 (reinterpret_cast<Bits>(exponent.raw) << mantissa_bits));
  }
};

/// Four at a time, in the vector types of GCC and Clang.
using Double4 =
    SimdVector<double, double __attribute__((vector_size(32))), std::uint64_t __attribute__((vector_size(32)))>;

}  // namespace meshjury
