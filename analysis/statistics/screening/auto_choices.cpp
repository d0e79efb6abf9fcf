// A pair's prediction is 2 P(a wins) - 1 under a scale fitted without the observer, and its outcome is +1 or -1. An
// observer's slope of outcome on prediction is about 1 if they follow the panel, 0 if random and -1 if reversed.

#include "analysis/statistics/screening/auto_choices.h"

#include <algorithm>
#include <cmath>

namespace meshjury::statistics {
namespace {

constexpr std::size_t max_fold_count = 10;
constexpr std::size_t min_choice_observers = 4;
constexpr std::size_t min_compared_pairs = 5;
constexpr std::size_t min_one_sided_trials = 20;
constexpr double min_expected_pair_agreement = 0.6;
constexpr double min_outlier_sds = 2.5;
constexpr double tolerated_slope_ratio = 0.8;       // of the median slope
constexpr double choice_significance_level = 0.02;  // the reciprocal of the likelihood ratio

struct PredictedPair {
  double prediction = 0;  ///< of the outcome that occurred; 0 for a tie
  double weight = 1;
};

struct SlopeSums {
  double weight = 0, agreeing_weight = 0;
  double signed_sum = 0, absolute_sum = 0, square_sum = 0;  ///< of the predictions

  explicit SlopeSums(std::span<const PredictedPair> pairs) {
    for (const PredictedPair& pair : pairs) {
      weight += pair.weight;
      agreeing_weight += pair.prediction > 0 ? pair.weight : 0;
      signed_sum += pair.weight * pair.prediction;
      absolute_sum += pair.weight * std::abs(pair.prediction);
      square_sum += pair.weight * pair.prediction * pair.prediction;
    }
  }

  [[nodiscard]] double get_slope() const { return signed_sum / square_sum; }
};

/// Predicts each observer's pairs by cross-validation over observers.
class PairPredictor {
 public:
  /// `weights` is empty or has one entry per trial.
  PairPredictor(std::size_t stimulus_count, std::size_t observer_count, std::span<const PairedTrial> trials,
                std::span<const double> weights)
      : panel_(stimulus_count, observer_count, trials), trials_(trials), weights_(weights) {}

  /// Returns each observer's pairs, without ties and pairs for which the other observers give no prediction.
  [[nodiscard]] std::vector<std::vector<PredictedPair>> predict_pairs(const std::vector<bool>& is_excluded) const {
    const std::size_t observer_count = panel_.get_observer_count();
    std::vector<std::vector<PredictedPair>> pairs(observer_count);
    std::size_t active_count = 0;
    for (std::size_t i = 0; i < observer_count; ++i) active_count += panel_.get_observer_pairs(i).empty() ? 0 : 1;
    if (active_count < min_choice_observers) return pairs;
    const std::size_t fold_count = std::min(max_fold_count, observer_count);
    std::vector<std::vector<double>> scores(fold_count);
    std::vector<std::vector<std::size_t>> components(fold_count);
    std::vector<double> observer_weights(observer_count);
    for (std::size_t fold = 0; fold < fold_count; ++fold) {
      for (std::size_t i = 0; i < observer_count; ++i)
        observer_weights[i] = is_excluded[i] || i % fold_count == fold ? 0 : 1;
      const ScaleLikelihood likelihood = make_paired_likelihood(ChoiceModel::thurstone, panel_.get_stimulus_count(),
                                                                panel_.compute_weighted_pairs(observer_weights));
      components[fold] = find_connected_components(panel_.get_stimulus_count(), likelihood.pairs);
      scores[fold] = fit_scale(likelihood, make_weak_prior(ChoiceModel::thurstone), {}, 0.02);
    }
    for (std::size_t t = 0; t < trials_.size(); ++t) {
      const auto [observer, a, b, a_wins] = trials_[t];
      const std::size_t fold = observer % fold_count;
      if (a_wins == 0.5 || components[fold][a] != components[fold][b]) continue;
      const double prediction =
          2 * compute_win_probability(ChoiceModel::thurstone, scores[fold][a] - scores[fold][b]) - 1;
      if (std::abs(prediction) < 1e-9) continue;
      pairs[observer].push_back({a_wins > 0.5 ? prediction : -prediction, weights_.empty() ? 1 : weights_[t]});
    }
    return pairs;
  }

 private:
  PairedPanel panel_;
  std::span<const PairedTrial> trials_;
  std::span<const double> weights_;
};

AgreementEvidence test_pairs(std::span<const PredictedPair> pairs, double median_slope, double max_rejected_slope,
                             bool has_consensus) {
  AgreementEvidence evidence;
  ScreeningVerdict& verdict = evidence.verdict;
  verdict.response_count = pairs.size();
  if (pairs.size() < min_compared_pairs) return evidence;
  const SlopeSums sums(pairs);
  verdict.agreement = sums.agreeing_weight / sums.weight;
  verdict.expected_agreement = std::clamp((1 + median_slope * sums.absolute_sum / sums.weight) / 2, 0.0, 1.0);
  verdict.test = AgreementTest::narrow_range;
  if (!has_consensus || verdict.expected_agreement < min_expected_pair_agreement) return evidence;

  verdict.test = AgreementTest::tested;
  const double tolerated_slope = tolerated_slope_ratio * std::min(median_slope, 1.0);
  double log_ratio = 0;  // attentive against random; by Markov's inequality, the ratio bounds the p-value
  for (const PredictedPair& pair : pairs) log_ratio += pair.weight * std::log1p(tolerated_slope * pair.prediction);
  verdict.agreement_p = std::exp(std::min(0.0, log_ratio));
  if (sums.get_slope() < max_rejected_slope) {
    const bool is_reversed =
        sums.get_slope() < -median_slope / 2 && sums.signed_sum < -2.33 * std::sqrt(sums.square_sum);  // p < 0.01
    evidence.suspected_reason = is_reversed ? RejectionReason::reversed : RejectionReason::uncorrelated;
  }
  return evidence;
}

std::vector<AgreementEvidence> measure_pair_agreement(const PairPredictor& predictor,
                                                      const std::vector<bool>& is_excluded) {
  const std::vector<std::vector<PredictedPair>> pairs = predictor.predict_pairs(is_excluded);
  std::vector<double> all_slopes;
  std::vector<double> slopes;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (pairs[i].size() < min_compared_pairs) continue;
    all_slopes.push_back(SlopeSums(pairs[i]).get_slope());
    if (!is_excluded[i]) slopes.push_back(all_slopes.back());
  }
  const double median_slope = slopes.empty() ? 0 : compute_quantile(slopes, 0.5);
  // Where tastes differ, slopes vary widely, and a low one is no outlier.
  for (double& slope : slopes) slope = std::abs(slope - median_slope);
  const double slope_sd = slopes.empty() ? 0 : 1.4826 * compute_quantile(std::move(slopes), 0.5);
  const double max_rejected_slope = std::min(median_slope / 2, median_slope - min_outlier_sds * slope_sd);
  const bool has_consensus = has_panel_consensus(all_slopes);
  std::vector<AgreementEvidence> evidence(pairs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i)
    evidence[i] = test_pairs(pairs[i], median_slope, max_rejected_slope, has_consensus);
  return evidence;
}

/// `a` is not a side in every table (it may be the winner), so the median observer must choose it 25-75% of the time.
std::vector<RejectionReason> find_one_sided_observers(std::size_t observer_count, std::span<const PairedTrial> trials) {
  std::vector<double> trial_counts(observer_count);
  std::vector<double> a_counts(observer_count);
  for (const PairedTrial& trial : trials) {
    ++trial_counts[trial.observer];
    a_counts[trial.observer] += trial.a_wins;
  }
  std::vector<double> fractions;
  for (std::size_t i = 0; i < observer_count; ++i) {
    if (trial_counts[i] > 0) fractions.push_back(a_counts[i] / trial_counts[i]);
  }
  std::vector<RejectionReason> reasons(observer_count, RejectionReason::none);
  if (fractions.size() < min_choice_observers) return reasons;
  for (double& fraction : fractions) fraction = std::abs(fraction - 0.5);
  if (compute_quantile(std::move(fractions), 0.5) >= 0.25) return reasons;
  for (std::size_t i = 0; i < observer_count; ++i) {
    if (trial_counts[i] >= min_one_sided_trials && (a_counts[i] == 0 || a_counts[i] == trial_counts[i])) {
      reasons[i] = RejectionReason::one_sided;
    }
  }
  return reasons;
}

std::vector<ScreeningVerdict> screen_pairs(const PairPredictor& predictor,
                                           std::span<const RejectionReason> initial_reasons,
                                           std::span<const CheckTally> checks) {
  const auto measure_agreement = [&](const std::vector<bool>& is_excluded) {
    return measure_pair_agreement(predictor, is_excluded);
  };
  return screen_observers(measure_agreement, choice_significance_level, initial_reasons, checks);
}

}  // namespace

std::vector<ScreeningVerdict> screen_choices(std::size_t stimulus_count, std::size_t observer_count,
                                             std::span<const PairedTrial> trials, std::span<const CheckTally> checks) {
  const std::vector<RejectionReason> reasons = find_one_sided_observers(observer_count, trials);
  std::vector<ScreeningVerdict> verdicts =
      screen_pairs(PairPredictor(stimulus_count, observer_count, trials, {}), reasons, checks);
  for (std::size_t i = 0; i < observer_count; ++i) {
    if (reasons[i] != RejectionReason::none) verdicts[i].reason = reasons[i];
  }
  return verdicts;
}

std::vector<ScreeningVerdict> screen_rankings(std::size_t stimulus_count, std::size_t observer_count,
                                              std::span<const RankedTrial> trials, std::span<const CheckTally> checks) {
  std::vector<PairedTrial> pairs;
  std::vector<double> weights;
  for (const RankedTrial& trial : trials) {
    const std::vector<PairedTrial> implied = list_implied_pairs(std::span(&trial, 1));
    pairs.insert(pairs.end(), implied.begin(), implied.end());
    // A sum over the pairs of a random ranking of k stimuli has (k + 1) / 3 times the variance of independent pairs.
    // An attentive observer's errors are more local, so two thirds of that factor apply.
    weights.resize(pairs.size(), std::min(1.0, 4.5 / (trial.stimuli.size() + 1.0)));
  }
  return screen_pairs(PairPredictor(stimulus_count, observer_count, pairs, weights),
                      std::vector(observer_count, RejectionReason::none), checks);
}

}  // namespace meshjury::statistics
