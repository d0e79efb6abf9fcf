#pragma once

#include <cstddef>
#include <vector>

#include "analysis/statistics/choices/scale_fit.h"

namespace meshjury::statistics {

struct SymmetricMatrix {
  std::size_t size = 0;
  std::vector<double> values;

  SymmetricMatrix() = default;
  explicit SymmetricMatrix(std::size_t row_count) : size(row_count), values(row_count * row_count) {}

  double& operator()(std::size_t i, std::size_t j) { return values[i * size + j]; }
  double operator()(std::size_t i, std::size_t j) const { return values[i * size + j]; }

  /// Returns the variance of score i minus score j, if this is a covariance matrix.
  [[nodiscard]] double compute_difference_variance(std::size_t i, std::size_t j) const {
    return (*this)(i, i) + (*this)(j, j) - 2 * (*this)(i, j);
  }
};

/// Returns the covariance of the scores after centring to mean 0. Without a prior, the pairs must connect all stimuli.
SymmetricMatrix compute_centred_covariance(const ScaleCurvature& curvature);

std::vector<double> multiply_matrix_vector(const SymmetricMatrix& matrix, std::span<const double> vector);
SymmetricMatrix square_matrix(const SymmetricMatrix& matrix);

}  // namespace meshjury::statistics
