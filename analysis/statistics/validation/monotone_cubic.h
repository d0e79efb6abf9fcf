#pragma once

#include <array>
#include <span>

namespace meshjury::statistics {

/// Returns the least-squares cubic among those that are monotone on [0, 1], the range of `z`. The constant comes first.
std::array<double, 4> fit_monotone_cubic(std::span<const double> z, std::span<const double> y);

}  // namespace meshjury::statistics
