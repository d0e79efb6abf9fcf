#pragma once

#include <cstddef>
#include <limits>
#include <span>

namespace meshjury::statistics {

/// The errors of a mapped metric against the scores, after P.1401. Intervals are 95%. Undefined statistics are NaN.
struct PredictionErrors {
  static constexpr double none = std::numeric_limits<double>::quiet_NaN();

  std::size_t n = 0;
  int parameter_count = 0;  ///< the mapping's number of parameters, d
  double sse = none;
  double pearson = none, pearson_low = none, pearson_high = none;
  double rmse = none, rmse_low = none, rmse_high = none;  ///< divisor n - d
  double rmse_n = none;                                   ///< divisor n
  double rmse_star = none;                                ///< RMSE of the errors in excess of each score's interval
  double outlier_count = none;                            ///< rows outside their score's interval
  double outlier_ratio = none, outlier_ratio_half_width = none;
  double outlier_2sd_count = none;  ///< rows further than twice the votes' standard deviation
};

/// `ci95` (half-widths) and `sd` have the size of `scores`. Statistics that depend on either are NaN if it contains a
/// NaN.
PredictionErrors compute_prediction_errors(std::span<const double> predicted, std::span<const double> scores,
                                           std::span<const double> ci95, std::span<const double> sd,
                                           int parameter_count);

/// Whether metric a predicts the same rows better than metric b. The p-values are unadjusted.
struct PredictionDifference {
  static constexpr double none = std::numeric_limits<double>::quiet_NaN();

  double fisher_z = none, fisher_p = none;  ///< treats the two correlations as independent
  double rmse_f = none, rmse_f_critical = none, rmse_p_one_sided = none;
  double r_between = none;
  double zou_low = none, zou_high = none;  ///< of Pearson a - Pearson b; respects that both share the scores
  double zou_p = none;  ///< two-sided: 1 minus the confidence level at which Zou's interval reaches 0
  double outlier_z = none;
};

/// `r_between` is Pearson's r between the two mapped metrics.
PredictionDifference compare_prediction_errors(const PredictionErrors& a, const PredictionErrors& b, double r_between);

}  // namespace meshjury::statistics
