#pragma once

#include <array>
#include <cstddef>
#include <expected>
#include <vector>

#include "analysis/statistics/factorial/reml_equations.h"
#include "analysis/statistics/factorial/variance_component.h"

namespace meshjury::statistics::factorial {

struct RemlFit {
  std::array<VarianceComponent, component_count> components;
  double residual_variance = 0;
  double residual_df = 0;  ///< votes minus fixed-effect columns
  std::vector<double> coefficients;
  CoefficientCovariance covariance;
  std::array<std::vector<double>, component_count> random_effects;  ///< best linear unbiased predictions
  /// Of the profiled REML deviance by the variance ratios. Rows and columns of zero variances are zero.
  DenseMatrix inverse_hessian;
  ComponentVector log_residual_gradient{};  ///< of the log of the profiled residual variance, by the ratios
  /// The standard error that trace estimation adds to a variance ratio, relative to the larger of the ratio and 2.5
  /// times its statistical standard error; the maximum over the components. It is 0 with exact traces.
  double approximation_error = 0;
};

/// Fits score ~ fixed + (1 | observer) + (1 | content) + (1 | stimulus) by average-information REML. Traces are exact
/// in small designs and if `min_probe_count` is at least the number of observers. Otherwise probes are added until
/// `approximation_error` is at most 0.002 or a work limit is reached.
std::expected<RemlFit, ModelFailure> fit_reml(const CellTable& table, const FixedEffects& fixed,
                                              std::size_t min_probe_count = batch_width);

}  // namespace meshjury::statistics::factorial
