#include "analysis/statistics/validation/prediction_errors.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/basic/distributions.h"

namespace meshjury::statistics {
namespace {

bool are_all_values_defined(std::span<const double> values) {
  return !values.empty() && std::ranges::none_of(values, [](double value) { return std::isnan(value); });
}

constexpr double min_row_count_for_normal = 30;

/// Returns the distance from r1 - r2 down to the lower confidence limit, where each correlation's own limits lie
/// `z_offset` from it in Fisher's z. Zou (2007), "Toward using confidence intervals to compare correlations", for
/// overlapping correlations.
double compute_zou_margin(double r1, double r2, double r12, double z_offset) {
  const double c =
      ((r12 - r1 * r2 / 2) * (1 - r1 * r1 - r2 * r2 - r12 * r12) + r12 * r12 * r12) / ((1 - r1 * r1) * (1 - r2 * r2));
  const double u = r1 - std::tanh(std::atanh(r1) - z_offset);
  const double v = std::tanh(std::atanh(r2) + z_offset) - r2;
  return std::sqrt(std::abs(u * u + v * v - 2 * c * u * v));
}

/// Returns the smallest `z_offset` at which Zou's interval contains 0. The margin need not be monotone in it, so the
/// first crossing is bracketed before it is bisected.
double find_zou_crossing(double r1, double r2, double r12) {
  constexpr double max_z_offset = 40;
  if (r1 < r2) std::swap(r1, r2);
  const auto excludes_zero = [&](double z_offset) { return compute_zou_margin(r1, r2, r12, z_offset) < r1 - r2; };
  double low = 0;
  double high = 1e-3;
  while (high < max_z_offset && excludes_zero(high)) low = std::exchange(high, high * 1.2);
  for (int iteration = 0; iteration < 45; ++iteration) {
    const double middle = (low + high) / 2;
    (excludes_zero(middle) ? low : high) = middle;
  }
  return low;
}

double get_critical_value(double row_count, double df) {
  return row_count < min_row_count_for_normal ? get_t_975(df) : 1.96;
}

void add_zou_interval(PredictionDifference& test, const PredictionErrors& a, const PredictionErrors& b) {
  const auto row_count = static_cast<double>(a.n);
  const double df = row_count - a.parameter_count;
  const double z_offset = get_critical_value(row_count, df) / std::sqrt(row_count - 3);
  test.zou_low = a.pearson - b.pearson - compute_zou_margin(a.pearson, b.pearson, test.r_between, z_offset);
  test.zou_high = a.pearson - b.pearson + compute_zou_margin(b.pearson, a.pearson, test.r_between, z_offset);
  if (std::isnan(test.zou_low)) return;
  const double statistic = find_zou_crossing(a.pearson, b.pearson, test.r_between) * std::sqrt(row_count - 3);
  test.zou_p =
      row_count < min_row_count_for_normal ? compute_t_two_sided_p(statistic, df) : 2 * compute_normal_cdf(-statistic);
}

}  // namespace

PredictionErrors compute_prediction_errors(std::span<const double> predicted, std::span<const double> scores,
                                           std::span<const double> ci95, std::span<const double> sd,
                                           int parameter_count) {
  PredictionErrors result{.n = scores.size(), .parameter_count = parameter_count, .sse = 0};
  const auto n = static_cast<double>(scores.size());
  const double df = n > parameter_count ? n - parameter_count : undefined;
  const double factor = get_critical_value(n, df);
  std::vector<double> errors(scores.size());
  for (std::size_t i = 0; i < errors.size(); ++i) {
    errors[i] = std::abs(scores[i] - predicted[i]);
    result.sse += errors[i] * errors[i];
  }
  result.pearson = compute_pearson(predicted, scores);
  if (n > 3) {
    result.pearson_low = std::tanh(std::atanh(result.pearson) - factor / std::sqrt(n - 3));
    result.pearson_high = std::tanh(std::atanh(result.pearson) + factor / std::sqrt(n - 3));
  }
  result.rmse_n = std::sqrt(result.sse / n);
  result.rmse = std::sqrt(result.sse / df);
  result.rmse_low = std::sqrt(result.sse / compute_chi_square_quantile(0.975, df));
  result.rmse_high = std::sqrt(result.sse / compute_chi_square_quantile(0.025, df));
  if (are_all_values_defined(ci95)) {
    double excess = 0;
    result.outlier_count = 0;
    for (std::size_t i = 0; i < errors.size(); ++i) {
      if (errors[i] <= ci95[i]) continue;
      excess += (errors[i] - ci95[i]) * (errors[i] - ci95[i]);
      ++result.outlier_count;
    }
    result.rmse_star = std::sqrt(excess / df);
    result.outlier_ratio = result.outlier_count / n;
    result.outlier_ratio_half_width = factor * std::sqrt(result.outlier_ratio * (1 - result.outlier_ratio) / n);
  }
  if (are_all_values_defined(sd)) {
    result.outlier_2sd_count = 0;
    for (std::size_t i = 0; i < errors.size(); ++i) result.outlier_2sd_count += errors[i] > 2 * sd[i] ? 1 : 0;
  }
  return result;
}

PredictionDifference compare_prediction_errors(const PredictionErrors& a, const PredictionErrors& b, double r_between) {
  PredictionDifference test{.r_between = r_between};
  const auto n = static_cast<double>(a.n);
  const double df = n - a.parameter_count;
  test.fisher_z = (std::atanh(a.pearson) - std::atanh(b.pearson)) / std::sqrt(2 / (n - 3));
  test.fisher_p = 2 * compute_normal_cdf(-std::abs(test.fisher_z));
  test.rmse_f = std::max(a.sse, b.sse) / std::min(a.sse, b.sse);
  test.rmse_f_critical = compute_f_quantile(0.95, df, df);
  test.rmse_p_one_sided = compute_f_tail(test.rmse_f, df, df);
  const double ratio = (a.outlier_ratio + b.outlier_ratio) / 2;
  test.outlier_z = a.outlier_count == b.outlier_count
                       ? 0
                       : (a.outlier_ratio - b.outlier_ratio) / std::sqrt(2 * ratio * (1 - ratio) / n);
  // Two metrics that differ only in their units would otherwise be told apart by rounding errors.
  if (r_between > 1 - 1e-12) {
    test.zou_low = test.zou_high = 0;
    test.zou_p = 1;
  } else {
    add_zou_interval(test, a, b);
  }
  return test;
}

}  // namespace meshjury::statistics
