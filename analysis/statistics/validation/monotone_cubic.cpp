// The best monotone cubic is either the free one, or has a derivative that touches 0 at one end, at both, or inside.
// Each case is a linear fit, and after one QR factorisation it is a fit to four numbers.

#include "analysis/statistics/validation/monotone_cubic.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "analysis/statistics/validation/least_squares.h"
#include "analysis/statistics/validation/line_search.h"

namespace meshjury::statistics {
namespace {

using Cubic = std::array<double, 4>;

bool is_monotone_cubic(const Cubic& p) {
  const auto compute_derivative = [&](double z) { return p[1] + z * (2 * p[2] + 3 * z * p[3]); };
  const double vertex = p[3] != 0 ? std::clamp(-p[2] / (3 * p[3]), 0.0, 1.0) : 0;
  const auto [min_derivative, max_derivative] =
      std::minmax({compute_derivative(0), compute_derivative(1), compute_derivative(vertex)});
  const double tolerance = 1e-10 * std::max(std::abs(min_derivative), std::abs(max_derivative));
  return min_derivative >= -tolerance || max_derivative <= tolerance;
}

Cubic make_cubic_stationary_at(double t) { return {0, 3 * t * t, -3 * t, 1}; }

}  // namespace

std::array<double, 4> fit_monotone_cubic(std::span<const double> z, std::span<const double> y) {
  std::vector<std::vector<double>> powers(4, std::vector<double>(z.size(), 1));
  for (std::size_t power = 1; power < 4; ++power) {
    for (std::size_t i = 0; i < z.size(); ++i) powers[power][i] = powers[power - 1][i] * z[i];
  }
  const ColumnBasis basis(std::move(powers));
  std::vector<double> residual(y.begin(), y.end());
  const std::vector<double> target = basis.subtract_projection(residual);

  const std::array power_coordinates{basis.compute_coordinates(Cubic{0, 1, 0, 0}),
                                     basis.compute_coordinates(Cubic{0, 0, 1, 0}),
                                     basis.compute_coordinates(Cubic{0, 0, 0, 1})};
  const auto compute_objective = [&](double t) {
    const Cubic shape = make_cubic_stationary_at(t);
    std::array<double, 3> varying{};
    for (std::size_t power = 0; power < 3; ++power) {
      for (std::size_t i = 0; i < 3; ++i) varying[i] += shape[power + 1] * power_coordinates[power][i + 1];
    }
    return -std::pow(compute_dot_product(varying, std::span(target).subspan(1)), 2) /
           compute_dot_product(varying, varying);
  };
  const Cubic constant{1, 0, 0, 0};
  const Cubic line{0, 1, 0, 0};
  const std::vector<std::vector<Cubic>> cases{
      {constant, line},
      {constant, line, {0, 0, 1, 0}, make_cubic_stationary_at(0)},
      {constant, {0, 0, 1, 0}, make_cubic_stationary_at(0)},
      {constant, {0, -2, 1, 0}, make_cubic_stationary_at(1)},
      {constant, {0, 0, 3, -2}},
      {constant, make_cubic_stationary_at(find_line_minimum(compute_objective, 0, 1, 200))}};
  Cubic best{};
  double best_sse = std::numeric_limits<double>::infinity();
  for (const std::vector<Cubic>& shapes : cases) {
    std::vector<std::vector<double>> columns(shapes.size());
    std::ranges::transform(shapes, columns.begin(),
                           [&](const Cubic& shape) { return basis.compute_coordinates(shape); });
    const LeastSquares fit = solve_least_squares(std::move(columns), target);
    Cubic cubic{};
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      for (std::size_t power = 0; power < 4; ++power) cubic[power] += fit.coefficients[i] * shapes[i][power];
    }
    if (fit.sse < best_sse && is_monotone_cubic(cubic)) {
      best_sse = fit.sse;
      best = cubic;
    }
  }
  return best;
}

}  // namespace meshjury::statistics
