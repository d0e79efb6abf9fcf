#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "analysis/statistics/factorial/incidence_matrix.h"
#include "analysis/statistics/factorial/stimulus_model.h"

namespace meshjury::statistics::factorial {

inline constexpr std::size_t observer_component = 0;
inline constexpr std::size_t content_component = 1;
inline constexpr std::size_t stimulus_component = 2;
inline constexpr std::size_t component_count = 3;

/// One value for each random term.
using ComponentVector = std::array<double, component_count>;

/// The sufficient statistics of the scores. Batches use their first column.
struct ScoreStatistics {
  double grand_mean = 0;
  VectorBatch stimulus_means;       ///< minus `grand_mean`
  VectorBatch observer_deviations;  ///< each observer's sum of deviations from the stimulus means
  double within_sum_of_squares = 0;
};

ScoreStatistics summarize_scores(const CellTable& table, std::span<const double> scores);

/// With P the REML projection of the votes y, and Z_k the indicators of component k. Batches use their first column.
struct ProjectedScores {
  std::array<VectorBatch, component_count> sums;  ///< Z_k' P y; times the variance ratio, the predicted effects
  ComponentVector squared_norms{};                ///< of `sums`
  VectorBatch adjusted_means;                     ///< the stimulus means without the predicted observer effects
  double sum_of_squares = 0;                      ///< y' P y
};

/// The covariance of the coefficients in units of the residual variance, and its derivatives by the variance ratios.
struct CoefficientCovariance {
  DenseMatrix matrix;
  std::array<DenseMatrix, component_count> derivatives;
};

/// The mixed-model equations at fixed ratios of the components' variances to the residual variance. Stimuli, contents
/// and fixed effects are eliminated exactly. That leaves A = I + observer_ratio * M, where M = Z_o' P_0 Z_o and P_0 is
/// the REML projection without observer effects. A is never formed: it is solved by conjugate gradients.
class RemlEquations {
 public:
  /// The first three arguments must outlive the equations.
  RemlEquations(const CellTable& table, const FixedEffects& fixed, const IncidenceMatrix& incidence,
                const ComponentVector& ratios);

  /// Returns false if the equations are singular or a solve has not converged.
  [[nodiscard]] bool is_valid() const { return stimulus_model_.is_valid() && has_converged_; }

  /// Each `tolerance` bounds the residual norm of a solve with A, relative to that of its right-hand side.
  ProjectedScores project_scores(const ScoreStatistics& scores, double tolerance);
  [[nodiscard]] std::vector<double> estimate_coefficients(const ProjectedScores& projected) const;
  CoefficientCovariance compute_covariance();

  /// Returns the matrix of y' P V_i P V_j P y, where V_k = Z_k Z_k'.
  DenseMatrix compute_quadratic_forms(const ProjectedScores& projected, double tolerance);

  /// Returns values whose mean is tr(P V_k). If `probe_count` is at least the number of observers, that is one exact
  /// value. Otherwise it is one Hutchinson estimate for each of `probe_count` sign vectors from a fixed seed.
  std::vector<ComponentVector> sample_traces(std::size_t probe_count, double tolerance);

 private:
  struct ObserverProduct {
    VectorBatch product;    ///< M x
    VectorBatch projected;  ///< Q F x
  };

  [[nodiscard]] ObserverProduct multiply_observer_matrix(const VectorBatch& values) const;
  /// Returns A^-1 * right_side, with a residual norm of at most `tolerance` times that of `right_side`.
  VectorBatch solve_observer_system(VectorBatch right_side, double tolerance);

  const CellTable* table_;
  const IncidenceMatrix* incidence_;
  StimulusModel stimulus_model_;
  double observer_ratio_;
  bool has_converged_ = true;
};

}  // namespace meshjury::statistics::factorial
