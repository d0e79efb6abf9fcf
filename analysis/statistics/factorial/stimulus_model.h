#pragma once

#include <utility>
#include <vector>

#include "analysis/statistics/factorial/cell_table.h"
#include "analysis/statistics/factorial/dense_matrix.h"
#include "analysis/statistics/factorial/fixed_effects.h"
#include "analysis/statistics/factorial/vector_batch.h"

namespace meshjury::statistics::factorial {

/// Generalized least squares on the stimulus means, without observer effects. In units of the residual variance their
/// covariance is S = diag(1 / vote_count + stimulus_ratio) + content_ratio * Z Z', where Z indicates the contents, and
/// has a closed-form inverse. X is the design matrix and Q = S^-1 - S^-1 X (X' S^-1 X)^-1 X' S^-1 the REML projection.
class StimulusModel {
 public:
  /// `table` and `fixed` must outlive the model.
  StimulusModel(const CellTable& table, const FixedEffects& fixed, double content_ratio, double stimulus_ratio);

  /// Returns false if X' S^-1 X is numerically singular. No other member may then be called.
  [[nodiscard]] bool is_valid() const { return covariance_.row_count > 0; }
  /// Returns (X' S^-1 X)^-1.
  [[nodiscard]] const DenseMatrix& get_covariance() const { return covariance_; }

  [[nodiscard]] VectorBatch estimate_coefficients(const VectorBatch& means) const;
  /// Returns X * coefficients.
  [[nodiscard]] VectorBatch predict_means(const VectorBatch& coefficients) const;
  /// Returns S^-1 * means.
  [[nodiscard]] VectorBatch apply_precision(VectorBatch means) const;
  /// Returns Q * means.
  [[nodiscard]] VectorBatch apply_projection(VectorBatch means) const;
  /// Returns Z' * values.
  [[nodiscard]] VectorBatch sum_by_content(const VectorBatch& values) const;
  /// Returns the traces of Z' Q Z and of Q.
  [[nodiscard]] std::pair<double, double> compute_traces() const;

 private:
  /// Returns Z' diag(weights) X.
  [[nodiscard]] DenseMatrix sum_design_by_content(const std::vector<double>& weights) const;
  /// Returns X' diag(weights) X.
  [[nodiscard]] DenseMatrix compute_weighted_gram(const std::vector<double>& weights) const;

  const CellTable* table_;
  const FixedEffects* fixed_;
  std::vector<double> weights_;          ///< by stimulus: 1 / (1 / vote_count + stimulus_ratio)
  std::vector<double> content_weights_;  ///< Z' * weights_
  std::vector<double> content_gains_;    ///< content_ratio / (1 + content_ratio * content_weight)
  DenseMatrix content_design_;           ///< Z' diag(weights_) X
  DenseMatrix covariance_;
};

}  // namespace meshjury::statistics::factorial
