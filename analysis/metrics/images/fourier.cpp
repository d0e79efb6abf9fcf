// Stockham's autosort FFT. FFTW has a different licence from this project, and KISS FFT cannot transform several rows
// at once.

#include "analysis/metrics/images/fourier.h"

#include <numbers>

#include "analysis/metrics/geometry/float8.h"

namespace meshjury::metrics {
namespace {

// Products are written out, because std::complex checks each one for infinities.
struct ComplexValue {
  float re, im;

  ComplexValue operator+(ComplexValue other) const { return {re + other.re, im + other.im}; }
  ComplexValue operator-(ComplexValue other) const { return {re - other.re, im - other.im}; }
  ComplexValue operator*(float factor) const { return {re * factor, im * factor}; }
  ComplexValue operator*(ComplexValue other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }
  [[nodiscard]] ComplexValue multiply_by_minus_i() const { return {im, -re}; }
};

template <std::size_t Radix>
std::array<ComplexValue, Radix> compute_butterfly(const std::array<ComplexValue, Radix>& v) {
  if constexpr (Radix == 2) {
    return {v[0] + v[1], v[0] - v[1]};
  } else if constexpr (Radix == 3) {
    const ComplexValue middle = v[0] - (v[1] + v[2]) * 0.5F;
    const ComplexValue side = (v[1] - v[2]).multiply_by_minus_i() * (std::numbers::sqrt3_v<float> / 2);
    return {v[0] + (v[1] + v[2]), middle + side, middle - side};
  } else if constexpr (Radix == 4) {
    const ComplexValue side = (v[1] - v[3]).multiply_by_minus_i();
    return {(v[0] + v[2]) + (v[1] + v[3]), (v[0] - v[2]) + side, (v[0] + v[2]) - (v[1] + v[3]), (v[0] - v[2]) - side};
  } else {
    constexpr float cos72 = 0.30901699F, cos144 = -0.80901699F, sin72 = 0.95105652F, sin144 = 0.58778525F;
    const ComplexValue near = v[0] + (v[1] + v[4]) * cos72 + (v[2] + v[3]) * cos144;
    const ComplexValue far = v[0] + (v[1] + v[4]) * cos144 + (v[2] + v[3]) * cos72;
    const ComplexValue near_side = ((v[1] - v[4]) * sin72 + (v[2] - v[3]) * sin144).multiply_by_minus_i();
    const ComplexValue far_side = ((v[1] - v[4]) * sin144 - (v[2] - v[3]) * sin72).multiply_by_minus_i();
    return {v[0] + (v[1] + v[4]) + (v[2] + v[3]), near + near_side, far + far_side, far - far_side, near - near_side};
  }
}

template <std::size_t Radix>
void run_radix_stage(const ComplexLanes* __restrict in, ComplexLanes* __restrict out, std::size_t length,
                     std::size_t stride, const std::complex<float>* roots) {
  const std::size_t sub_length = length / Radix;
  for (std::size_t first = 0; first < sub_length; first += stride) {
    std::array<ComplexValue, Radix> twiddles;
    for (std::size_t k = 0; k < Radix; ++k) twiddles[k] = {roots[k * first].real(), roots[k * first].imag()};
    for (std::size_t i = 0; i < stride; ++i) {
#pragma GCC unroll 1
      for (int lane = 0; lane < fourier_lanes; ++lane) {
        std::array<ComplexValue, Radix> v;
#pragma GCC unroll 5
        for (std::size_t k = 0; k < Radix; ++k)
          v[k] = {in[first + i + k * sub_length].real[lane], in[first + i + k * sub_length].imaginary[lane]};
        const std::array<ComplexValue, Radix> sums = compute_butterfly(v);
#pragma GCC unroll 5
        for (std::size_t k = 0; k < Radix; ++k) {
          const ComplexValue rotated = k == 0 ? sums[k] : sums[k] * twiddles[k];
          out[Radix * first + i + k * stride].real[lane] = rotated.re;
          out[Radix * first + i + k * stride].imaginary[lane] = rotated.im;
        }
      }
    }
  }
}

void dispatch_radix_stage(int radix, const ComplexLanes* in, ComplexLanes* out, std::size_t length, std::size_t stride,
                          const std::complex<float>* roots) {
  if (radix == 2) run_radix_stage<2>(in, out, length, stride, roots);
  if (radix == 3) run_radix_stage<3>(in, out, length, stride, roots);
  if (radix == 4) run_radix_stage<4>(in, out, length, stride, roots);
  if (radix == 5) run_radix_stage<5>(in, out, length, stride, roots);
}

}  // namespace

FourierTransform::FourierTransform(int min_length) {
  int length = (min_length - 1) / fourier_lanes * fourier_lanes;
  for (int remainder = 0; remainder != 1;) {
    remainder = length += fourier_lanes;
    radices_.clear();
    for (const int radix : {5, 4, 3, 2}) {
      for (; remainder % radix == 0; remainder /= radix) radices_.push_back(radix);
    }
  }
  for (int i = 0; i < length; ++i) roots_.emplace_back(std::polar(1.0, -2 * std::numbers::pi * i / length));
}

void FourierTransform::apply_transform(std::vector<ComplexLanes>& values, std::vector<ComplexLanes>& scratch) const {
  scratch.resize(values.size());
  std::size_t stride = 1;
  for (const int radix : radices_) {
    run_vectorised(
        [&] { dispatch_radix_stage(radix, values.data(), scratch.data(), roots_.size(), stride, roots_.data()); });
    values.swap(scratch);
    stride *= radix;
  }
}

}  // namespace meshjury::metrics
