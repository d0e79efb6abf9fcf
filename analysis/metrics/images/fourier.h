#pragma once

#include <array>
#include <complex>
#include <vector>

namespace meshjury::metrics {

inline constexpr int fourier_lanes = 8;

/// One element of each of several sequences that are transformed together.
struct ComplexLanes {
  std::array<float, fourier_lanes> real{};
  std::array<float, fourier_lanes> imaginary{};
};

/// The unnormalised discrete Fourier transform. Thread-safe.
class FourierTransform {
 public:
  /// The length is the smallest multiple of fourier_lanes that is at least `min_length` and has no prime factor
  /// above 5.
  explicit FourierTransform(int min_length);

  [[nodiscard]] int get_length() const { return static_cast<int>(roots_.size()); }

  /// Applies the forward transform, with exp(-2 pi i ...). Applying it twice reverses the sequence and multiplies it by
  /// its length.
  void apply_transform(std::vector<ComplexLanes>& values, std::vector<ComplexLanes>& scratch) const;

 private:
  std::vector<int> radices_;
  std::vector<std::complex<float>> roots_;
};

}  // namespace meshjury::metrics
