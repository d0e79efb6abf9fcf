#include "analysis/statistics/validation/least_squares.h"

#include <cmath>
#include <numeric>

namespace meshjury::statistics {

double compute_dot_product(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

ColumnBasis::ColumnBasis(std::vector<std::vector<double>> columns) {
  for (std::vector<double>& column : columns) {
    const double length = std::sqrt(compute_dot_product(column, column));
    r_.push_back(subtract_projection(column));
    const double residual_norm = std::sqrt(compute_dot_product(column, column));
    const bool independent = residual_norm > 1e-11 * length;
    for (double& value : column) value = independent ? value / residual_norm : 0;
    r_.back().push_back(independent ? residual_norm : 0);
    q_.push_back(std::move(column));
  }
}

std::vector<double> ColumnBasis::subtract_projection(std::vector<double>& y) const {
  std::vector<double> projections;
  for (const std::vector<double>& direction : q_) {
    const double projection = compute_dot_product(direction, y);
    for (std::size_t i = 0; i < y.size(); ++i) y[i] -= projection * direction[i];
    projections.push_back(projection);
  }
  return projections;
}

std::vector<double> ColumnBasis::solve_coefficients(std::vector<double> coordinates) const {
  for (std::size_t column = r_.size(); column-- > 0;) {
    coordinates[column] = r_[column][column] > 0 ? coordinates[column] / r_[column][column] : 0;
    for (std::size_t row = 0; row < column; ++row) coordinates[row] -= r_[column][row] * coordinates[column];
  }
  return coordinates;
}

std::vector<double> ColumnBasis::compute_coordinates(std::span<const double> coefficients) const {
  std::vector<double> result(r_.size());
  for (std::size_t column = 0; column < r_.size(); ++column) {
    for (std::size_t row = 0; row <= column; ++row) result[row] += r_[column][row] * coefficients[column];
  }
  return result;
}

LeastSquares solve_least_squares(std::vector<std::vector<double>> columns, std::vector<double> y) {
  const ColumnBasis basis(std::move(columns));
  std::vector<double> coefficients = basis.solve_coefficients(basis.subtract_projection(y));
  return {std::move(coefficients), compute_dot_product(y, y)};
}

}  // namespace meshjury::statistics
