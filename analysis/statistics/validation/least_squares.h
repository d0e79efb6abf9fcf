#pragma once

#include <span>
#include <vector>

namespace meshjury::statistics {

double compute_dot_product(std::span<const double> a, std::span<const double> b);

/// The QR factorisation of a few columns, by modified Gram-Schmidt. A linearly dependent column gets a zero column of Q
/// and a coefficient of 0.
class ColumnBasis {
 public:
  explicit ColumnBasis(std::vector<std::vector<double>> columns);

  /// Subtracts from `y` its projection onto the columns, and returns the projection's coordinates in Q.
  std::vector<double> subtract_projection(std::vector<double>& y) const;

  /// Returns the coefficients of the columns that give `coordinates`.
  [[nodiscard]] std::vector<double> solve_coefficients(std::vector<double> coordinates) const;

  /// Returns the coordinates in Q of the linear combination of the columns with `coefficients`.
  [[nodiscard]] std::vector<double> compute_coordinates(std::span<const double> coefficients) const;

 private:
  std::vector<std::vector<double>> q_;
  std::vector<std::vector<double>> r_;  // [column][row]
};

struct LeastSquares {
  std::vector<double> coefficients;
  double sse = 0;
};

LeastSquares solve_least_squares(std::vector<std::vector<double>> columns, std::vector<double> y);

}  // namespace meshjury::statistics
