// Boost's pchip needs four knots and uses one-sided secants at the ends, so it does not reproduce published BD-rates.

#include "analysis/statistics/rate_quality/pchip.h"

#include <algorithm>
#include <cmath>

namespace meshjury::statistics {
namespace {

struct KnotInterval {
  double width, secant;
};

KnotInterval get_knot_interval(std::span<const CurveKnot> knots, std::size_t index) {
  const double width = knots[index + 1].x - knots[index].x;
  return {width, (knots[index + 1].y - knots[index].y) / width};
}

/// Returns the three-point derivative at the end of `outer`, limited so that the interpolant does not overshoot.
double compute_end_derivative(KnotInterval outer, KnotInterval inner) {
  const double derivative = outer.secant + (outer.secant - inner.secant) * outer.width / (outer.width + inner.width);
  if (derivative * outer.secant <= 0) return 0;
  return std::abs(derivative) > 3 * std::abs(outer.secant) ? 3 * outer.secant : derivative;
}

double compute_knot_derivative(std::span<const CurveKnot> knots, std::size_t index) {
  if (knots.size() == 2) return get_knot_interval(knots, 0).secant;
  if (index == 0) return compute_end_derivative(get_knot_interval(knots, 0), get_knot_interval(knots, 1));
  const KnotInterval left = get_knot_interval(knots, index - 1);
  if (index + 1 == knots.size()) return compute_end_derivative(left, get_knot_interval(knots, index - 2));
  const KnotInterval right = get_knot_interval(knots, index);
  if (left.secant * right.secant <= 0) return 0;
  const double left_weight = left.width + 2 * right.width;
  const double right_weight = 2 * left.width + right.width;
  return (left_weight + right_weight) / (left_weight / left.secant + right_weight / right.secant);
}

}  // namespace

double integrate_pchip(std::span<const CurveKnot> knots, double low, double high) {
  double integral = 0;
  for (std::size_t i = 0; i + 1 < knots.size(); ++i) {
    const KnotInterval interval = get_knot_interval(knots, i);
    const double start_derivative = compute_knot_derivative(knots, i);
    const double end_derivative = compute_knot_derivative(knots, i + 1);
    const double quadratic = 3 * interval.secant - 2 * start_derivative - end_derivative;
    const double cubic = start_derivative + end_derivative - 2 * interval.secant;
    const auto integrate_up_to = [&](double x) {
      const double t = std::clamp((x - knots[i].x) / interval.width, 0.0, 1.0);
      const double length = t * interval.width;
      return length * (knots[i].y + length * (start_derivative / 2 + t * (quadratic / 3 + t * cubic / 4)));
    };
    integral += integrate_up_to(high) - integrate_up_to(low);
  }
  return integral;
}

}  // namespace meshjury::statistics
