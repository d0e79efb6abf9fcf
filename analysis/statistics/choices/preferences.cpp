// Each way of clustering the pairs gives a variance of the preferred fraction, and from it an effective sample size
// and degrees of freedom for a score test and Wilson's interval. The result is the most conservative of them. The
// two-way variance alone rejects too often with few contents, whose variance is then often underestimated.

#include "analysis/statistics/choices/preferences.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <unordered_map>
#include <utility>

#include "analysis/statistics/basic/distributions.h"

namespace meshjury::statistics {
namespace {

struct LevelOutcome {
  std::size_t trial = 0;
  std::uint32_t observer = 0, content = 0;
  double a_wins = 0;
  bool is_matched = false;
};

using OutcomesByLevels = std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<LevelOutcome>>;

void add_level_outcome(const PairedTrial& pair, std::size_t trial, std::span<const FactorStimulus> stimuli,
                       OutcomesByLevels& outcomes) {
  const FactorStimulus& a = stimuli[pair.a];
  const FactorStimulus& b = stimuli[pair.b];
  if (a.level == b.level || a.level == no_factor_level || b.level == no_factor_level) return;
  outcomes[std::minmax(a.level, b.level)].push_back(
      {trial, pair.observer, a.content, a.level < b.level ? pair.a_wins : 1 - pair.a_wins, a.stratum == b.stratum});
}

struct ClusterVariance {
  std::size_t cluster_count = 0;
  double variance = 0;
  double df = 0;
};

/// Returns the variance of the pooled `fraction` from the sample variance of the clusters' means. For clusters of equal
/// size it is Student's. Otherwise each mean's variance is split into a common part and a binomial part.
template <typename GetKey>
ClusterVariance compute_cluster_variance(std::span<const LevelOutcome> outcomes, double fraction, GetKey get_key) {
  std::unordered_map<std::uint64_t, std::size_t> indices;
  std::vector<double> sizes;
  std::vector<double> means;
  for (const LevelOutcome& outcome : outcomes) {
    const auto [entry, is_new] = indices.try_emplace(std::invoke(get_key, outcome), sizes.size());
    if (is_new) {
      sizes.push_back(0);
      means.push_back(0);
    }
    ++sizes[entry->second];
    means[entry->second] += outcome.a_wins;
  }
  if (sizes.size() < 2) return {sizes.size()};
  const double pair_count = outcomes.size();
  const double unit_variance = fraction * (1 - fraction);
  double weight_square_sum = 0;
  double mean_binomial_variance = 0;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    means[i] /= sizes[i];
    weight_square_sum += std::pow(sizes[i] / pair_count, 2);
    mean_binomial_variance += unit_variance / sizes[i] / sizes.size();
  }
  ClusterVariance result{sizes.size(), compute_variance(means), sizes.size() - 1.0};
  if (result.variance == 0) return result;
  const double common_variance = std::max(0.0, result.variance - mean_binomial_variance);
  result.variance *=
      (weight_square_sum * common_variance + unit_variance / pair_count) / (common_variance + mean_binomial_variance);
  return result;
}

/// Adds the variances of observers and contents, less that of their cells, with Satterthwaite's degrees of freedom.
ClusterVariance combine_crossed_variances(const ClusterVariance& observers, const ClusterVariance& contents,
                                          const ClusterVariance& cells) {
  const double total = observers.variance + contents.variance - cells.variance;
  if (total <= std::max(observers.variance, contents.variance)) return {};
  double denominator = 0;
  for (const ClusterVariance* term : {&observers, &contents, &cells})
    denominator += term->variance * term->variance / term->df;
  return {cells.cluster_count, total,
          std::max(std::round(total * total / denominator), std::min(observers.df, contents.df))};
}

/// Widens `test` to include the score test and Wilson's interval for the variance `term`.
void include_variance(const ClusterVariance& term, const Preference& preference, PreferenceTest& test) {
  if (term.cluster_count < 2) return;
  const double fraction = preference.a_preferred;
  const double unit_variance = fraction * (1 - fraction);
  // The reciprocal of the effective sample size. A unanimous result has no variance from which to estimate it.
  const double inverse_size = unit_variance > 0 ? term.variance / unit_variance : 1.0 / preference.trial_count;
  if (inverse_size < 1e-20) return;
  const double ratio = std::pow(get_t_975(term.df), 2) * inverse_size;
  const double centre = (fraction + ratio / 2) / (1 + ratio);
  const double half_width = std::sqrt(ratio * (unit_variance + ratio / 4)) / (1 + ratio);
  test.ci95_low = std::fmin(test.ci95_low, std::clamp(centre - half_width, 0.0, fraction));
  test.ci95_high = std::fmax(test.ci95_high, std::clamp(centre + half_width, fraction, 1.0));
  test.p = std::fmax(test.p, compute_t_two_sided_p((2 * fraction - 1) / std::sqrt(inverse_size), term.df));
}

Preference summarize_outcomes(std::vector<LevelOutcome>& outcomes) {
  Preference result{.is_matched = std::ranges::any_of(outcomes, &LevelOutcome::is_matched)};
  std::erase_if(outcomes, [&](const LevelOutcome& outcome) { return outcome.is_matched != result.is_matched; });
  for (const LevelOutcome& outcome : outcomes) result.a_wins += outcome.a_wins;
  result.pair_count = outcomes.size();
  const double fraction = result.a_preferred = result.a_wins / result.pair_count;

  const ClusterVariance trials = compute_cluster_variance(outcomes, fraction, &LevelOutcome::trial);
  const ClusterVariance observers = compute_cluster_variance(outcomes, fraction, &LevelOutcome::observer);
  const ClusterVariance contents = compute_cluster_variance(outcomes, fraction, &LevelOutcome::content);
  result.trial_count = trials.cluster_count;
  result.observer_count = observers.cluster_count;
  result.content_count = contents.cluster_count;

  const ClusterVariance binomial{trials.cluster_count, fraction * (1 - fraction) / result.pair_count, trials.df};
  // Ties make the binomial variance too large, so it applies only if the trials themselves show no variance.
  include_variance(trials.variance > 1e-20 ? trials : binomial, result, result.test);
  include_variance(observers, result, result.test);
  result.test_for_fixed_contents = result.test;
  include_variance(contents, result, result.test);
  if (result.observer_count > 1 && result.content_count > 1) {
    const ClusterVariance cells = compute_cluster_variance(outcomes, fraction, [](const LevelOutcome& outcome) {
      return std::uint64_t{outcome.observer} << 32 | outcome.content;
    });
    include_variance(combine_crossed_variances(observers, contents, cells), result, result.test);
    result.scope = PreferenceScope::observers_and_contents;
  } else if (result.observer_count > 1) {
    result.scope = PreferenceScope::observers;
  } else if (result.content_count > 1) {
    result.scope = PreferenceScope::contents;
  }
  return result;
}

std::vector<Preference> summarize_level_pairs(OutcomesByLevels& outcomes) {
  std::vector<Preference> preferences;
  preferences.reserve(outcomes.size());
  for (auto& [levels, level_outcomes] : outcomes) {
    Preference& preference = preferences.emplace_back(summarize_outcomes(level_outcomes));
    preference.level_a = levels.first;
    preference.level_b = levels.second;
  }
  return preferences;
}

}  // namespace

std::vector<Preference> estimate_preferences(std::span<const PairedTrial> trials,
                                             std::span<const FactorStimulus> stimuli) {
  OutcomesByLevels outcomes;
  for (std::size_t t = 0; t < trials.size(); ++t) add_level_outcome(trials[t], t, stimuli, outcomes);
  return summarize_level_pairs(outcomes);
}

std::vector<Preference> estimate_preferences(std::span<const RankedTrial> trials,
                                             std::span<const FactorStimulus> stimuli) {
  OutcomesByLevels outcomes;
  for (std::size_t t = 0; t < trials.size(); ++t) {
    for (const PairedTrial& pair : list_implied_pairs(trials.subspan(t, 1)))
      add_level_outcome(pair, t, stimuli, outcomes);
  }
  return summarize_level_pairs(outcomes);
}

}  // namespace meshjury::statistics
