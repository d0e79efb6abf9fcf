// A correlation r corresponds to the signal-to-noise ratio r / sqrt(1 - r^2), and Fisher's z is the asinh of that
// ratio. The ratio is proportional to the sd of the panel's means over the rated stimuli, so each observer is compared
// with what the median observer would reach on the same stimuli.

#include "analysis/statistics/screening/auto_ratings.h"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/basic/distributions.h"

namespace meshjury::statistics {
namespace {

constexpr std::size_t min_raters_per_stimulus = 4;
constexpr std::size_t min_compared_stimuli = 5;
constexpr double min_expected_correlation = 0.5;
constexpr double min_expected_correlation_without_consensus = 0.7;
constexpr double tolerated_noise_ratio = 1.5;
constexpr double rating_significance_level = 0.002;

/// Sums over an observer's votes (y) and the other observers' means (x), relative to the first pair for precision.
struct CorrelationSums {
  std::size_t count = 0;
  double first_x = 0, first_y = 0;
  double x = 0, y = 0, xx = 0, xy = 0, yy = 0;

  void add_pair(double panel_mean, double vote) {
    if (count++ == 0) {
      first_x = panel_mean;
      first_y = vote;
    }
    const double dx = panel_mean - first_x;
    const double dy = vote - first_y;
    x += dx;
    y += dy;
    xx += dx * dx;
    xy += dx * dy;
    yy += dy * dy;
  }

  [[nodiscard]] bool is_constant() const { return yy == 0; }
  [[nodiscard]] double get_panel_sd() const { return std::sqrt(std::max(0.0, xx - x * x / count) / (count - 1)); }

  /// Returns 0 if either variable is constant.
  [[nodiscard]] double get_correlation() const {
    const double product = (xx - x * x / count) * (yy - y * y / count);
    return product > 0 ? std::clamp((xy - x * y / count) / std::sqrt(product), -1.0, 1.0) : 0;
  }
};

std::vector<CorrelationSums> sum_against_panel(std::span<const std::span<const Vote>> stimuli,
                                               const std::vector<bool>& is_excluded) {
  const std::vector<char> excluded(is_excluded.begin(), is_excluded.end());
  std::vector<CorrelationSums> sums(excluded.size());
  for (const std::span<const Vote> votes : stimuli) {
    if (votes.size() < min_raters_per_stimulus) continue;
    double total = 0;
    double count = 0;
    for (const Vote& vote : votes) {
      if (excluded[vote.observer]) continue;
      total += vote.score;
      ++count;
    }
    if (count < min_raters_per_stimulus - 1) continue;
    for (const Vote& vote : votes) {
      sums[vote.observer].add_pair(excluded[vote.observer] ? total / count : (total - vote.score) / (count - 1),
                                   vote.score);
    }
  }
  return sums;
}

/// Returns the median signal-to-noise ratio per unit of the panel's sd, or 0 if no observer defines it.
double estimate_median_sensitivity(std::span<const CorrelationSums> sums, const std::vector<bool>& is_excluded) {
  constexpr double max_correlation = 0.99;  // keeps the ratio finite
  std::vector<double> sensitivities;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (is_excluded[i] || sums[i].count < min_compared_stimuli || sums[i].get_panel_sd() == 0) continue;
    const double correlation = std::clamp(sums[i].get_correlation(), -max_correlation, max_correlation);
    sensitivities.push_back(std::sinh(std::atanh(correlation)) / sums[i].get_panel_sd());
  }
  return sensitivities.empty() ? 0 : compute_quantile(std::move(sensitivities), 0.5);
}

AgreementEvidence test_correlation(const CorrelationSums& sums, double median_sensitivity, bool has_consensus) {
  AgreementEvidence evidence;
  ScreeningVerdict& verdict = evidence.verdict;
  verdict.response_count = sums.count;
  if (sums.count < min_compared_stimuli) return evidence;
  const double correlation = sums.get_correlation();
  const double expected_ratio = median_sensitivity * sums.get_panel_sd();
  if (!sums.is_constant()) verdict.agreement = correlation;
  verdict.expected_agreement = expected_ratio / std::hypot(1.0, expected_ratio);
  verdict.test = AgreementTest::narrow_range;
  if (verdict.expected_agreement <
      (has_consensus ? min_expected_correlation : min_expected_correlation_without_consensus)) {
    return evidence;
  }

  verdict.test = AgreementTest::tested;
  const double tolerated_ratio = expected_ratio / tolerated_noise_ratio;
  if (sums.is_constant()) {
    // The correlation is undefined, so the regression slope of 0 is tested.
    verdict.agreement_p = compute_normal_cdf(-tolerated_ratio * std::sqrt(sums.count - 1.0));
    evidence.suspected_reason = RejectionReason::constant;
    return evidence;
  }
  const double precision = std::sqrt(sums.count - 3.0);
  const double fisher_z = std::atanh(correlation);
  verdict.agreement_p = compute_normal_cdf((fisher_z - std::asinh(tolerated_ratio)) * precision);
  if (correlation < verdict.expected_agreement / 2) {
    const bool is_reversed =
        correlation < -verdict.expected_agreement / 2 && compute_normal_cdf(fisher_z * precision) < 0.01;
    evidence.suspected_reason = is_reversed ? RejectionReason::reversed : RejectionReason::uncorrelated;
  }
  return evidence;
}

}  // namespace

std::vector<ScreeningVerdict> screen_ratings(const Votes& votes, std::span<const ExtremeVotes> extreme_votes,
                                             std::span<const CheckTally> checks) {
  std::vector<RejectionReason> initial_reasons(votes.observer_count, RejectionReason::none);
  const auto is_erratic = [](const ExtremeVotes& counts) { return counts.is_erratic(5); };
  if (!std::ranges::all_of(extreme_votes, is_erratic)) {
    for (std::size_t i = 0; i < extreme_votes.size(); ++i) {
      if (is_erratic(extreme_votes[i])) initial_reasons[i] = RejectionReason::kurtosis_rule;
    }
  }
  Votes storage;
  const std::vector<std::span<const Vote>> stimuli = group_by_stimulus(average_repetitions(votes, storage));
  const auto measure_agreement = [&](const std::vector<bool>& is_excluded) {
    const std::vector<CorrelationSums> sums = sum_against_panel(stimuli, is_excluded);
    const double median_sensitivity = estimate_median_sensitivity(sums, is_excluded);
    std::vector<double> correlations;
    for (const CorrelationSums& observer : sums) {
      if (observer.count >= min_compared_stimuli) correlations.push_back(observer.get_correlation());
    }
    const bool has_consensus = has_panel_consensus(correlations);
    std::vector<AgreementEvidence> evidence(sums.size());
    for (std::size_t i = 0; i < sums.size(); ++i)
      evidence[i] = test_correlation(sums[i], median_sensitivity, has_consensus);
    return evidence;
  };
  return screen_observers(measure_agreement, rating_significance_level, initial_reasons, checks);
}

}  // namespace meshjury::statistics
