#pragma once

#include <span>

namespace meshjury::statistics {

struct CurveKnot {
  double x = 0, y = 0;
};

/// Returns the exact integral from `low` to `high` of the shape-preserving piecewise cubic Hermite interpolant (PCHIP,
/// after Fritsch and Butland 1984). Requires at least 2 knots with strictly increasing x that enclose both limits.
double integrate_pchip(std::span<const CurveKnot> knots, double low, double high);

}  // namespace meshjury::statistics
