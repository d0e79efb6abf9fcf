#pragma once

#include <array>
#include <cmath>
#include <span>

namespace meshjury::statistics {

/// 1 / (1 + exp(-slope (z - centre)))
struct LogisticStep {
  double slope = 1;
  double centre = 0;
  bool on_boundary = false;  ///< whether the optimum is on the boundary of the search region

  double operator()(double z) const { return 1 / (1 + std::exp(-slope * (z - centre))); }
};

/// Returns the step that explains most of `y`, first with a constant term and then with a linear term. `z` is in [0,
/// 1]. The slope's sign makes the step small on most of that range, which keeps an exponential tail precise.
std::array<LogisticStep, 2> fit_logistic_steps(std::span<const double> z, std::span<const double> y);

}  // namespace meshjury::statistics
