#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/statistics/choices/bootstrap.h"

namespace meshjury::statistics {

/// Thurstone's Case V gives scores in JOD: P = Phi(difference / 1.4826), so 75% prefer a stimulus that is 1 JOD better.
/// Bradley-Terry gives log strengths: P = 1 / (1 + exp(-difference)).
enum class ChoiceModel { thurstone, bradley_terry };

inline constexpr double jod_sd = 1.4826;

/// Returns the probability (or its logarithm) that the stimulus whose score is higher by `difference` is preferred.
/// Throughout this file, `lapse_rate` is the fraction of answers given at random.
double compute_win_probability(ChoiceModel model, double difference, double lapse_rate = 0);
double compute_log_win_probability(ChoiceModel model, double difference, double lapse_rate = 0);

/// Returns a normal prior whose sd is five times the difference that gives 75% preference.
ScalePrior make_weak_prior(ChoiceModel model);

/// Returns a prior twice as wide. With lapses the data constrain the scale's length less, so the weak prior would
/// shrink it.
ScalePrior make_lapse_model_prior(ChoiceModel model);

ScaleLikelihood make_paired_likelihood(ChoiceModel model, std::size_t stimulus_count, std::vector<PairCount> pairs,
                                       double lapse_rate = 0);

/// Returns twice the log-likelihood ratio of the saturated model, with one probability per pair, to `scores`.
double compute_deviance(ChoiceModel model, std::span<const PairCount> pairs, std::span<const double> scores,
                        double lapse_rate = 0);

struct PairedTrial {
  std::uint32_t observer = 0;
  std::uint32_t a = 0, b = 0;  ///< different stimuli, left and right
  double a_wins = 0;           ///< 1, 0, or 0.5 for a tie
};

/// Win counts by pair, in total and for each observer.
class PairedPanel {
 public:
  PairedPanel(std::size_t stimulus_count, std::size_t observer_count, std::span<const PairedTrial> trials);

  [[nodiscard]] std::size_t get_stimulus_count() const { return stimulus_count_; }
  [[nodiscard]] std::size_t get_observer_count() const { return observer_pairs_.size(); }

  /// Returns the pairs that were compared, sorted.
  [[nodiscard]] const std::vector<PairCount>& get_pairs() const { return pairs_; }
  [[nodiscard]] const std::vector<PairCount>& get_observer_pairs(std::size_t observer) const {
    return observer_pairs_[observer];
  }

  /// Returns the pair counts with observer i counted `weights[i]` times.
  [[nodiscard]] std::vector<PairCount> compute_weighted_pairs(std::span<const double> weights) const;

 private:
  std::size_t stimulus_count_;
  std::vector<PairCount> pairs_;
  std::vector<std::vector<PairCount>> observer_pairs_;
  std::vector<std::vector<std::uint32_t>> observer_pair_indices_;  // indices into pairs_
};

/// Returns a maximum-likelihood problem that falls back to the weak prior. With lapses a prior is always used, since
/// the score of a stimulus that nearly always wins would be unbounded. `panel` must outlive the result.
ScaleProblem make_paired_problem(const PairedPanel& panel, ChoiceModel model, double lapse_rate = 0);

}  // namespace meshjury::statistics
