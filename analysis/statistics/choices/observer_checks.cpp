#include "analysis/statistics/choices/observer_checks.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <oneapi/tbb/parallel_for.h>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/basic/distributions.h"
#include "analysis/statistics/choices/pwcmp_prior.h"

namespace meshjury::statistics {
namespace {

double count_unordered_pairs(double count) { return count * (count - 1) / 2; }

/// Uses MATLAB's rule, as pwcmp does: the k-th of n values has the probability (k - 0.5) / n.
double compute_midpoint_quantile(std::span<const double> values, double probability) {
  const auto n = static_cast<double>(values.size());
  return compute_quantile({values.begin(), values.end()}, std::clamp((probability * n - 0.5) / (n - 1), 0.0, 1.0));
}

double compute_log10_probability(const PairCount& pair, double difference) {
  const double log_binomial_coefficient =
      std::lgamma(pair.get_trial_count() + 1) - std::lgamma(pair.i_wins + 1) - std::lgamma(pair.j_wins + 1);
  const double log_probability = log_binomial_coefficient +
                                 pair.i_wins * compute_log_win_probability(ChoiceModel::thurstone, difference) +
                                 pair.j_wins * compute_log_win_probability(ChoiceModel::thurstone, -difference);
  return std::max(-200.0, log_probability / std::numbers::ln10);
}

}  // namespace

bool is_complete_round_robin(std::size_t stimulus_count, std::span<const PairCount> pairs) {
  return pairs.size() == stimulus_count * (stimulus_count - 1) / 2 &&
         std::ranges::all_of(
             pairs, [](const PairCount& pair) { return pair.get_trial_count() == 1 && pair.i_wins != pair.j_wins; });
}

KendallConsistency compute_kendall_consistency(std::size_t stimulus_count, std::span<const PairCount> pairs) {
  std::vector<double> wins(stimulus_count);
  for (const PairCount& pair : pairs) ++wins[pair.i_wins > 0 ? pair.i : pair.j];
  const auto n = static_cast<double>(stimulus_count);
  double triads = n * (n - 1) * (2 * n - 1) / 12;
  for (const double count : wins) triads -= count * count / 2;
  const double max_triads = n * (n * n - (stimulus_count % 2 == 1 ? 1 : 4)) / 24;
  return {triads, max_triads > 0 ? 1 - triads / max_triads : undefined};
}

KendallAgreement compute_kendall_agreement(std::size_t observer_count, std::span<const PairCount> pairs) {
  const auto m = static_cast<double>(observer_count);
  const auto count = static_cast<double>(pairs.size());
  double agreements = 0;
  for (const PairCount& pair : pairs)
    agreements += count_unordered_pairs(pair.i_wins) + count_unordered_pairs(pair.j_wins);
  const double u = 2 * agreements / (count_unordered_pairs(m) * count) - 1;
  if (observer_count < 3) return {u, undefined, undefined, undefined};
  const double chi2 = 4 / (m - 2) * (agreements - count * count_unordered_pairs(m) * (m - 3) / (2 * (m - 2)));
  const double df = count * m * (m - 1) / ((m - 2) * (m - 2));
  return {u, chi2, df, compute_chi_square_tail(std::max(0.0, chi2), df)};
}

std::vector<double> compute_leave_one_out_log10_likelihoods(const PairedPanel& panel, bool use_weak_prior) {
  const auto fit_scores = [&](std::vector<PairCount> pairs, const std::vector<double>& start) {
    if (!use_weak_prior) {
      PwcmpFit with_prior = fit_with_pwcmp_prior(panel.get_stimulus_count(), pairs, start, 1e-5);
      if (with_prior.finite) return std::move(with_prior.scores);
    }
    const ChoiceModel model = ChoiceModel::thurstone;
    return fit_scale(make_paired_likelihood(model, panel.get_stimulus_count(), std::move(pairs)),
                     make_weak_prior(model), start, 0.02);
  };
  const std::vector<double> panel_scores = fit_scores(panel.get_pairs(), {});
  std::vector<std::vector<double>> leave_one_out_scores(panel.get_observer_count());
  tbb::parallel_for(std::size_t{0}, panel.get_observer_count(), [&](std::size_t observer) {
    std::vector<double> weights(panel.get_observer_count(), 1);
    weights[observer] = 0;
    leave_one_out_scores[observer] = fit_scores(panel.compute_weighted_pairs(weights), panel_scores);
  });
  std::vector<double> sums(panel.get_observer_count());  // lgamma is not thread-safe
  for (std::size_t observer = 0; observer < sums.size(); ++observer) {
    for (const PairCount& pair : panel.get_observer_pairs(observer)) {
      sums[observer] += compute_log10_probability(
          pair, leave_one_out_scores[observer][pair.i] - leave_one_out_scores[observer][pair.j]);
    }
  }
  return sums;
}

std::vector<double> compute_outlier_scores(std::span<const double> log_likelihoods) {
  std::vector<double> scores(log_likelihoods.size(), undefined);
  if (scores.size() < 4) return scores;
  const double first_quartile = compute_midpoint_quantile(log_likelihoods, 0.25);
  const double interquartile_range = compute_midpoint_quantile(log_likelihoods, 0.75) - first_quartile;
  if (interquartile_range < 1e-4) return scores;
  for (std::size_t i = 0; i < scores.size(); ++i)
    scores[i] = std::max(0.0, (first_quartile - log_likelihoods[i]) / interquartile_range);
  return scores;
}

}  // namespace meshjury::statistics
