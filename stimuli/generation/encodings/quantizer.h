#pragma once

#include <cmath>

namespace meshjury::stimuli {

/// Rounds to 2^bits evenly spaced levels from `low` to `high`. The levels extend beyond both, so no value is clipped.
class Quantizer {
 public:
  Quantizer(double low, double high, int bits)
      : low_(low), step_((high - low) / static_cast<double>((1LL << bits) - 1)) {}

  double operator()(double value) const {
    return step_ > 0 ? low_ + step_ * std::round((value - low_) / step_) : value;
  }

 private:
  double low_;
  double step_;
};

}  // namespace meshjury::stimuli
