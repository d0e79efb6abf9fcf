#include "analysis/statistics/factorial/satterthwaite.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "analysis/statistics/basic/distributions.h"
#include "analysis/statistics/factorial/reml_fit.h"

namespace meshjury::statistics::factorial {
namespace {

LinearEstimate estimate_without_interval(const RemlFit& fit, std::span<const double> weights) {
  std::vector<std::size_t> nonzero_indices;
  for (std::size_t i = 0; i < weights.size(); ++i)
    if (weights[i] != 0) nonzero_indices.push_back(i);
  const auto compute_quadratic_form = [&](const DenseMatrix& matrix) {
    double sum = 0;
    for (const std::size_t i : nonzero_indices)
      for (const std::size_t j : nonzero_indices) sum += weights[i] * matrix[i, j] * weights[j];
    return sum;
  };
  const double relative_variance = compute_quadratic_form(fit.covariance.matrix);
  ComponentVector log_gradient = fit.log_residual_gradient;
  for (std::size_t k = 0; k < component_count; ++k)
    log_gradient[k] += compute_quadratic_form(fit.covariance.derivatives[k]) / relative_variance;
  // By the delta method, 1 / df is half the variance of the log of the estimated variance.
  double inverse_df = 1 / fit.residual_df;
  for (std::size_t k = 0; k < component_count; ++k)
    inverse_df += log_gradient[k] * compute_dot_product(fit.inverse_hessian.get_row(k), log_gradient);
  return {compute_dot_product(weights, fit.coefficients), std::sqrt(relative_variance * fit.residual_variance),
          1 / inverse_df};
}

/// Returns the degrees of freedom of the F distribution whose mean is that of the mean of squared t variables.
double combine_df(const std::vector<double>& dfs) {
  const auto [smallest, largest] = std::ranges::minmax(dfs);
  if (largest - smallest < 1e-3 * smallest) return compute_mean(dfs);
  if (smallest <= 2) return 2;
  double expectation = 0;
  for (const double df : dfs) expectation += df / (df - 2);
  return 2 * expectation / (expectation - static_cast<double>(dfs.size()));
}

}  // namespace

FTest make_f_test(double f, double df1, double df2) {
  return {f, df1, df2, compute_f_tail(f, df1, df2), f * df1 / (f * df1 + df2)};
}

LinearEstimate estimate_combination(const RemlFit& fit, std::span<const double> weights) {
  LinearEstimate estimate = estimate_without_interval(fit, weights);
  const double half_width = get_t_975(estimate.df) * estimate.se;
  if (!std::isfinite(half_width)) return estimate;
  estimate.ci95_low = estimate.value - half_width;
  estimate.ci95_high = estimate.value + half_width;
  return estimate;
}

FTest test_contrasts(const RemlFit& fit, const DenseMatrix& contrasts) {
  const DenseMatrix covariance =
      multiply_matrices(multiply_matrices(contrasts, fit.covariance.matrix), transpose_matrix(contrasts));
  const DenseMatrix uncorrelated = multiply_matrices(compute_eigenvectors(covariance), contrasts);
  std::vector<double> squares;
  std::vector<double> dfs;
  for (std::size_t row = 0; row < uncorrelated.row_count; ++row) {
    const LinearEstimate estimate = estimate_without_interval(fit, uncorrelated.get_row(row));
    squares.push_back(std::pow(estimate.value / estimate.se, 2));
    dfs.push_back(estimate.df);
  }
  return make_f_test(compute_mean(squares), static_cast<double>(squares.size()), combine_df(dfs));
}

}  // namespace meshjury::statistics::factorial
