#include "stimuli/generation/encodings/algebra.h"

#include <Eigen/Eigenvalues>
#include <Eigen/SparseCholesky>

#include "core/error.h"

namespace meshjury::stimuli {
SparseSystem::SparseSystem(std::size_t size, std::span<const SparseEntry> entries) {
  std::vector<Eigen::Triplet<double>> triplets;
  for (const SparseEntry& entry : entries) {
    if (entry.row >= entry.column) triplets.emplace_back(entry.row, entry.column, entry.value);
  }
  Eigen::SparseMatrix<double> matrix(static_cast<Eigen::Index>(size), static_cast<Eigen::Index>(size));
  matrix.setFromTriplets(triplets.begin(), triplets.end());
  const Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factored(matrix);
  if (factored.info() != Eigen::Success) throw InputError("the mesh's equations have no unique solution");
  const Eigen::SparseMatrix<double>& lower = factored.matrixL().nestedExpression();
  permutation_.assign(factored.permutationP().indices().begin(), factored.permutationP().indices().end());
  column_starts_.assign(lower.outerIndexPtr(), lower.outerIndexPtr() + size + 1);
  rows_.assign(lower.innerIndexPtr(), lower.innerIndexPtr() + lower.nonZeros());
  below_diagonal_.assign(lower.valuePtr(), lower.valuePtr() + lower.nonZeros());
  const Eigen::VectorXd diagonal = factored.vectorD();
  diagonal_.assign(diagonal.begin(), diagonal.end());
}

// Eigen's own solve_system() would go through the factor once for each axis.
std::vector<Vec3> SparseSystem::solve_system(std::span<const Vec3> right_hand_side) const {
  std::vector<Vec3> work(permutation_.size());
  for (std::size_t i = 0; i < work.size(); ++i) work[permutation_[i]] = right_hand_side[i];
  for (std::size_t column = 0; column < work.size(); ++column) {
    const Vec3 solved_value = work[column];
    for (int k = column_starts_[column]; k < column_starts_[column + 1]; ++k)
      work[rows_[k]] -= below_diagonal_[k] * solved_value;
  }
  for (std::size_t column = work.size(); column-- > 0;) {
    Vec3 sum = work[column] / diagonal_[column];
    for (int k = column_starts_[column]; k < column_starts_[column + 1]; ++k)
      sum -= below_diagonal_[k] * work[rows_[k]];
    work[column] = sum;
  }
  std::vector<Vec3> solution(work.size());
  for (std::size_t i = 0; i < work.size(); ++i) solution[i] = work[permutation_[i]];
  return solution;
}

std::vector<EigenPair> compute_eigenpairs(std::span<const double> matrix, std::size_t size) {
  const auto side = static_cast<Eigen::Index>(size);
  const Eigen::MatrixXd copy = Eigen::Map<const Eigen::MatrixXd>(matrix.data(), side, side);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(copy);
  std::vector<EigenPair> pairs;
  for (Eigen::Index i = side; i-- > 0;) {
    const double* column = solver.eigenvectors().data() + i * side;
    pairs.push_back({solver.eigenvalues()[i], {column, column + side}});
  }
  return pairs;
}

}  // namespace meshjury::stimuli
