#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace meshjury::statistics {

/// Marks a statistic that the data do not determine. It is null in JSON and blank in tables.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

// The inputs must not contain NaN. An undefined result, such as the mean of no values, the sd of one value or a
// correlation with a constant, is NaN.

double compute_mean(std::span<const double> values);

/// Both use the divisor n - 1, and return exactly 0 if all values are equal.
double compute_variance(std::span<const double> values);
double compute_sd(std::span<const double> values);

/// Interpolates linearly, as NumPy and R do by default.
double compute_quantile(std::vector<double> values, double probability);
double compute_sorted_quantile(std::span<const double> sorted, double probability);

/// Returns ranks starting from 1 for the smallest value. Ties get the mean of their ranks.
std::vector<double> compute_ranks(std::span<const double> values);

double compute_pearson(std::span<const double> x, std::span<const double> y);
double compute_spearman(std::span<const double> x, std::span<const double> y);

/// Applies Holm's step-down adjustment for multiple comparisons. A NaN stays NaN and does not count as a comparison.
std::vector<double> adjust_p_values_holm(std::span<const double> p_values);

/// A score with its 95% interval.
struct Estimate {
  std::size_t n = 0;  ///< number of independent observations, which are the observers for a mean of votes
  double score = undefined;
  double sd = undefined;
  double ci95_low = undefined;
  double ci95_high = undefined;

  [[nodiscard]] double get_half_width() const { return (ci95_high - ci95_low) / 2; }
  void set_half_width(double half) {
    ci95_low = score - half;
    ci95_high = score + half;
  }
};

/// Returns the mean with Student's interval.
Estimate estimate_mean(std::span<const double> values);

/// Returns `count` / `total` with Wilson's interval.
Estimate estimate_proportion(std::size_t count, std::size_t total);

}  // namespace meshjury::statistics
