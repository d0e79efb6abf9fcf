#pragma once

#include <algorithm>
#include <cmath>

namespace meshjury::metrics {

/// The weighted statistics of curvature in two corresponding windows, as MSDM and MSDM2 compare them.
struct WindowStatistics {
  double first_mean, second_mean;
  double first_variance, second_variance;
  double covariance;

  [[nodiscard]] double compute_curvature_term() const { return compute_relative_difference(first_mean, second_mean); }
  [[nodiscard]] double compute_contrast_term() const {
    return compute_relative_difference(std::sqrt(first_variance), std::sqrt(second_variance));
  }
  [[nodiscard]] double compute_structure_term() const {
    const double product = std::sqrt(first_variance * second_variance);
    return std::abs(product - covariance) / (product + 1);
  }

 private:
  static double compute_relative_difference(double a, double b) { return std::abs(a - b) / (std::max(a, b) + 1); }
};

}  // namespace meshjury::metrics
