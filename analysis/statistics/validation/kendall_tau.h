#pragma once

#include <span>

namespace meshjury::statistics {

/// Returns Kendall's tau-b in O(n log n) time (Knight 1966), or NaN if `x` or `y` is constant.
double compute_kendall_tau_b(std::span<const double> x, std::span<const double> y);

}  // namespace meshjury::statistics
