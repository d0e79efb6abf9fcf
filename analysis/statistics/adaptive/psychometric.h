#pragma once

#include <span>
#include <vector>

namespace meshjury::statistics {

/// P(correct) = 1 - lapse - (1 - guess - lapse) exp(-10^(slope (x - threshold))), where x is log10 of the level.
struct Weibull {
  double threshold = 0;
  double slope = 3.5;
  double guess = 0.5;
  double lapse = 0.02;

  /// Returns the curve with P(correct) = 75% at `x`. A negative `slope` makes lower levels easier to detect.
  static Weibull make_at_75_percent(double x, double slope, double lapse = 0.02);

  double operator()(double x) const;

  /// Returns the x at which P(correct) equals `probability`, which must lie between guess and 1 - lapse.
  [[nodiscard]] double invert_probability(double probability) const;
};

struct LevelCount {
  double x = 0;
  double correct_count = 0, incorrect_count = 0;
};

double compute_log_likelihood(const Weibull& curve, std::span<const LevelCount> counts);

/// Returns curves for QUEST+ whose 75% points and slopes are distributed as in the prior of `fit_threshold`.
std::vector<Weibull> make_candidate_curves(double min_x, double max_x);

struct ThresholdFit {
  /// The x with 75% correct answers: its posterior median and central 95% interval.
  double x = 0, low = 0, high = 0;
  Weibull curve;  ///< passes through x, with the posterior's geometric mean slope and mean lapse rate
};

/// Fits a two-alternative curve that increases with x. `min_x` < `max_x` bound the levels in use. The prior is uniform
/// in x to well beyond them, uniform in the slope's logarithm, and Beta(1, 30) in the lapse rate.
ThresholdFit fit_threshold(std::span<const LevelCount> counts, double min_x, double max_x);

}  // namespace meshjury::statistics
