#pragma once

// The Eigen-based linear algebra for the representations. It is confined to one file because Eigen is slow to compile.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "stimuli/geometry/mesh.h"

namespace meshjury::stimuli {

struct SparseEntry {
  std::uint32_t row = 0;
  std::uint32_t column = 0;
  double value = 0;
};

/// A sparse, symmetric, positive definite matrix, factored once. Thread-safe.
class SparseSystem {
 public:
  SparseSystem() = default;

  /// Entries with the same row and column are summed, and entries above the diagonal are ignored.
  SparseSystem(std::size_t size, std::span<const SparseEntry> entries);

  /// Solves for the x, y and z components together.
  [[nodiscard]] std::vector<Vec3> solve_system(std::span<const Vec3> right_hand_side) const;

 private:
  std::vector<int> permutation_;  // the index of each unknown in the factorisation
  std::vector<int> column_starts_;
  std::vector<int> rows_;
  std::vector<double> below_diagonal_;
  std::vector<double> diagonal_;
};

struct EigenPair {
  double value = 0;
  std::vector<double> vector;  ///< of unit length
};

/// Returns the eigenpairs of a symmetric `size` x `size` matrix, largest eigenvalue first.
std::vector<EigenPair> compute_eigenpairs(std::span<const double> matrix, std::size_t size);

}  // namespace meshjury::stimuli
