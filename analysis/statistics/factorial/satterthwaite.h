#pragma once

#include <span>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/factorial/dense_matrix.h"

namespace meshjury::statistics::factorial {

struct RemlFit;

/// A linear combination of the fixed effects, with Satterthwaite's degrees of freedom.
struct LinearEstimate {
  double value = undefined;
  double se = undefined;
  double df = undefined;
  double ci95_low = undefined;  ///< undefined if `df` is so near 0 that the interval overflows
  double ci95_high = undefined;
};

struct FTest {
  double f = undefined;
  double df1 = undefined;
  double df2 = undefined;
  double p = undefined;
  double partial_eta_squared = undefined;  ///< f * df1 / (f * df1 + df2)
};

FTest make_f_test(double f, double df1, double df2);

LinearEstimate estimate_combination(const RemlFit& fit, std::span<const double> weights);

/// Tests that `contrasts` times the coefficients is zero, with Fai and Cornelius's denominator degrees of freedom.
FTest test_contrasts(const RemlFit& fit, const DenseMatrix& contrasts);

}  // namespace meshjury::statistics::factorial
