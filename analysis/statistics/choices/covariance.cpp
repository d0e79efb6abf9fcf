#include "analysis/statistics/choices/covariance.h"

#include <algorithm>
#include <array>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/validation/least_squares.h"

namespace meshjury::statistics {
namespace {

/// Adds `factor` times one row to another. The fixed inner length lets the compiler use vector instructions.
void add_scaled_row(double* to, const double* from, double factor, std::size_t length) {
  std::size_t i = 0;
  for (; i + 4 <= length; i += 4) {
    const std::array block{from[i], from[i + 1], from[i + 2], from[i + 3]};
    for (std::size_t k = 0; k < 4; ++k) to[i + k] += factor * block[k];
  }
  for (; i < length; ++i) to[i] += factor * from[i];
}

void mirror_lower_triangle(SymmetricMatrix& matrix, double factor) {
  for (std::size_t i = 0; i < matrix.size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) matrix(j, i) = matrix(i, j) *= factor;
  }
}

/// Applies Goodnight's sweep operator to each pivot in turn, which is stable for a positive definite matrix. It reads
/// only the lower triangle.
void invert_by_sweeps(SymmetricMatrix& matrix) {
  std::vector<double> column(matrix.size);
  for (std::size_t k = 0; k < matrix.size; ++k) {
    const auto get_entry = [&](std::size_t i) -> double& { return matrix(std::max(i, k), std::min(i, k)); };
    for (std::size_t i = 0; i < matrix.size; ++i) column[i] = get_entry(i);
    const double reciprocal = 1 / column[k];
    for (std::size_t i = 0; i < matrix.size; ++i) {
      if (column[i] != 0) add_scaled_row(&matrix(i, 0), column.data(), -column[i] * reciprocal, i + 1);
    }
    for (std::size_t i = 0; i < matrix.size; ++i) get_entry(i) = column[i] * reciprocal;
    get_entry(k) = -reciprocal;
  }
  mirror_lower_triangle(matrix, -1);
}

}  // namespace

SymmetricMatrix compute_centred_covariance(const ScaleCurvature& curvature) {
  const std::vector<double> diagonal = curvature.compute_diagonal();
  const std::size_t n = diagonal.size();
  SymmetricMatrix matrix(n);
  for (std::size_t i = 0; i < n; ++i) matrix(i, i) = diagonal[i];
  for (std::size_t p = 0; p < curvature.pairs.size(); ++p) {
    matrix(curvature.pairs[p].j, curvature.pairs[p].i) -= curvature.weights[p];
  }
  // Without a prior, constraining one score fixes the origin and leaves all differences unchanged.
  if (std::ranges::max(curvature.prior) == 0) matrix(0, 0) += 1;
  invert_by_sweeps(matrix);

  std::vector<double> row_means(n);
  for (std::size_t i = 0; i < n; ++i) row_means[i] = compute_mean(std::span(&matrix(i, 0), n));
  const double grand_mean = compute_mean(row_means);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) matrix(i, j) += grand_mean - row_means[i] - row_means[j];
  }
  return matrix;
}

std::vector<double> multiply_matrix_vector(const SymmetricMatrix& matrix, std::span<const double> vector) {
  std::vector<double> product(matrix.size);
  for (std::size_t i = 0; i < matrix.size; ++i) {
    product[i] = compute_dot_product(std::span(matrix.values).subspan(i * matrix.size, matrix.size), vector);
  }
  return product;
}

SymmetricMatrix square_matrix(const SymmetricMatrix& matrix) {
  SymmetricMatrix result(matrix.size);
  for (std::size_t i = 0; i < matrix.size; ++i) {
    for (std::size_t k = 0; k < matrix.size; ++k) {
      add_scaled_row(&result(i, 0), &matrix.values[k * matrix.size], matrix(i, k), i + 1);
    }
  }
  mirror_lower_triangle(result, 1);
  return result;
}

}  // namespace meshjury::statistics
