#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace meshjury::statistics::factorial {

/// A row-major matrix. The functions below confine Eigen's templates to one translation unit.
struct DenseMatrix {
  std::size_t row_count = 0;
  std::size_t column_count = 0;
  std::vector<double> values;

  DenseMatrix() = default;
  DenseMatrix(std::size_t rows, std::size_t columns) : row_count(rows), column_count(columns), values(rows * columns) {}

  double& operator[](std::size_t row, std::size_t column) { return values[row * column_count + column]; }
  double operator[](std::size_t row, std::size_t column) const { return values[row * column_count + column]; }
  [[nodiscard]] std::span<const double> get_row(std::size_t row) const {
    return std::span(values).subspan(row * column_count, column_count);
  }
};

DenseMatrix transpose_matrix(const DenseMatrix& matrix);
DenseMatrix multiply_matrices(const DenseMatrix& left, const DenseMatrix& right);

/// Returns left' * right.
DenseMatrix compute_cross_product(const DenseMatrix& left, const DenseMatrix& right);

/// Returns nullopt unless the symmetric `matrix` is positive definite.
std::optional<DenseMatrix> invert_positive_definite(const DenseMatrix& matrix);

/// Returns the orthonormal eigenvectors of the symmetric `matrix`, one in each row.
DenseMatrix compute_eigenvectors(const DenseMatrix& matrix);

double compute_dot_product(std::span<const double> left, std::span<const double> right);

}  // namespace meshjury::statistics::factorial
