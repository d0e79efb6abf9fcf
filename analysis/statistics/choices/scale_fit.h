#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace meshjury::statistics {

/// How often each of two stimuli was preferred to the other. A tie is half a win for both.
struct PairCount {
  std::uint32_t i = 0, j = 0;  ///< i < j
  double i_wins = 0, j_wins = 0;

  [[nodiscard]] double get_trial_count() const { return i_wins + j_wins; }
};

/// Returns each stimulus's connected component in the graph of trials, numbered from 0 in order of first appearance.
std::vector<std::size_t> find_connected_components(std::size_t stimulus_count, std::span<const PairCount> pairs);

/// Returns whether a chain of wins leads from every stimulus to every other, which is exactly when the likelihood has a
/// maximum.
bool has_ml_estimate(std::size_t stimulus_count, std::span<const PairCount> pairs);

/// A log-likelihood that depends on differences of scores only. Its negative Hessian, or the expected one where it is
/// not concave, is then the Laplacian of a graph whose edges are the pairs.
struct ScaleLikelihood {
  std::size_t stimulus_count = 0;
  std::vector<PairCount> pairs;

  /// Adds to the gradient and to each pair's edge weight, which start at 0.
  std::function<void(const ScaleLikelihood& self, std::span<const double> scores, std::span<double> gradient,
                     std::span<double> weights)>
      accumulate_derivatives;
};

/// A prior that is identical for every stimulus.
struct ScalePrior {
  enum class Kind {
    none,
    normal,  ///< with mean 0
    pseudo   ///< half a win and half a loss against a stimulus of log-worth 0
  };
  Kind kind = Kind::none;
  double sd = 0;
};

/// Returns the most probable scores, centred to mean 0, by Newton's method from `start` (zeros if empty). Without a
/// prior the estimate must exist. `tolerance` bounds the last step; the remaining error is about its square.
std::vector<double> fit_scale(const ScaleLikelihood& likelihood, const ScalePrior& prior,
                              std::vector<double> start = {}, double tolerance = 1e-6);

/// The negative Hessian of the log-posterior.
struct ScaleCurvature {
  std::span<const PairCount> pairs;
  std::vector<double> weights;  ///< one per pair
  std::vector<double> prior;    ///< one per stimulus

  /// Returns the diagonal, including the prior's contribution.
  [[nodiscard]] std::vector<double> compute_diagonal() const;
};

/// Returns the curvature at `scores`, which refers to `likelihood.pairs`. Also fills `gradient` if it is not null.
ScaleCurvature compute_scale_curvature(const ScaleLikelihood& likelihood, const ScalePrior& prior,
                                       std::span<const double> scores, std::vector<double>* gradient = nullptr);

}  // namespace meshjury::statistics
