#include "analysis/statistics/factorial/dense_matrix.h"

#include <numeric>

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <Eigen/Eigenvalues>

namespace meshjury::statistics::factorial {
namespace {

/// Eigen is column-major, so this view of the same storage is the transpose.
Eigen::Map<const Eigen::MatrixXd> map_transposed(const DenseMatrix& matrix) {
  return {matrix.values.data(), static_cast<Eigen::Index>(matrix.column_count),
          static_cast<Eigen::Index>(matrix.row_count)};
}

DenseMatrix copy_transposed(const Eigen::MatrixXd& matrix) {
  DenseMatrix result;
  result.row_count = static_cast<std::size_t>(matrix.cols());
  result.column_count = static_cast<std::size_t>(matrix.rows());
  result.values.assign(matrix.data(), matrix.data() + matrix.size());
  return result;
}

}  // namespace

DenseMatrix transpose_matrix(const DenseMatrix& matrix) { return copy_transposed(map_transposed(matrix).transpose()); }

DenseMatrix multiply_matrices(const DenseMatrix& left, const DenseMatrix& right) {
  return copy_transposed(map_transposed(right) * map_transposed(left));
}

DenseMatrix compute_cross_product(const DenseMatrix& left, const DenseMatrix& right) {
  return multiply_matrices(transpose_matrix(left), right);
}

std::optional<DenseMatrix> invert_positive_definite(const DenseMatrix& matrix) {
  const Eigen::MatrixXd copy = map_transposed(matrix);
  const Eigen::LLT<Eigen::MatrixXd> cholesky(copy);
  if (cholesky.info() != Eigen::Success) return std::nullopt;
  Eigen::MatrixXd inverse = Eigen::MatrixXd::Identity(copy.rows(), copy.cols());
  cholesky.solveInPlace(inverse);
  return copy_transposed(inverse);
}

DenseMatrix compute_eigenvectors(const DenseMatrix& matrix) {
  const Eigen::MatrixXd copy = map_transposed(matrix);
  return copy_transposed(Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(copy).eigenvectors());
}

double compute_dot_product(std::span<const double> left, std::span<const double> right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

}  // namespace meshjury::statistics::factorial
