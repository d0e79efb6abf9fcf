#include "analysis/statistics/ratings/screening.h"

#include <algorithm>
#include <cmath>

namespace meshjury::statistics {
namespace {

// Graded votes often lie exactly on a limit, and rounding must not decide such a tie.
bool is_greater_or_close(double a, double b) { return a >= b * (1 - 1e-11); }

void count_presentation(std::span<const Vote> votes, KurtosisCounts& counts) {
  const double n = votes.size();
  double sum = 0;
  double max_magnitude = 0;
  for (const Vote& vote : votes) {
    ++counts.observers[vote.observer].vote_count;
    sum += vote.score;
    max_magnitude = std::max(max_magnitude, std::abs(vote.score));
  }
  // Deviations are kept multiplied by n, which makes them exact for integer votes.
  double sum_of_squares = 0;
  double sum_of_fourth_powers = 0;
  for (const Vote& vote : votes) {
    const double square = (n * vote.score - sum) * (n * vote.score - sum);
    sum_of_squares += square;
    sum_of_fourth_powers += square * square;
  }
  if (std::sqrt(sum_of_squares / n) <= 1e-12 * n * max_magnitude) {
    if (n > 1) ++counts.unanimous_presentation_count;
    return;
  }
  const bool normal = is_greater_or_close(n * sum_of_fourth_powers, 2 * sum_of_squares * sum_of_squares) &&
                      is_greater_or_close(4 * sum_of_squares * sum_of_squares, n * sum_of_fourth_powers);
  for (const Vote& vote : votes) {
    const double deviation = n * vote.score - sum;
    if (!is_greater_or_close(deviation * deviation * (n - 1), (normal ? 4 : 20) * sum_of_squares)) continue;
    ++(deviation > 0 ? counts.observers[vote.observer].above_count : counts.observers[vote.observer].below_count);
  }
}

// Holds each observer's votes and the stimulus means of the observers who have not been removed.
class PanelMeans {
 public:
  explicit PanelMeans(const Votes& votes)
      : stimuli_(group_by_stimulus(average_repetitions(votes, storage_))),
        rated_stimuli_(votes.observer_count),
        observer_scores_(votes.observer_count),
        removed_(votes.observer_count),
        means_(votes.stimulus_count),
        rater_counts_(votes.stimulus_count) {
    for (std::size_t stimulus = 0; stimulus < votes.stimulus_count; ++stimulus) {
      for (const Vote& vote : stimuli_[stimulus]) {
        rated_stimuli_[vote.observer].push_back(vote.stimulus);
        observer_scores_[vote.observer].push_back(vote.score);
      }
      update_mean(stimulus);
    }
  }

  [[nodiscard]] bool is_on_panel(std::size_t observer) const {
    return !removed_[observer] && !observer_scores_[observer].empty();
  }

  void remove_observer(std::size_t observer) {
    removed_[observer] = 1;
    for (const std::uint32_t stimulus : rated_stimuli_[observer]) update_mean(stimulus);
  }

  PanelAgreement compute_agreement(std::size_t observer, bool with_spearman) {
    const std::vector<double>& observer_scores = observer_scores_[observer];
    const std::vector<std::uint32_t>& rated_stimuli = rated_stimuli_[observer];
    if (observer_scores.size() < 3 ||
        std::ranges::none_of(rated_stimuli, [&](std::uint32_t j) { return rater_counts_[j] > 1; }))
      return {};
    panel_.resize(rated_stimuli.size());
    for (std::size_t k = 0; k < rated_stimuli.size(); ++k) panel_[k] = means_[rated_stimuli[k]];
    const double linear = compute_pearson(observer_scores, panel_);
    // Equal means must tie, whatever the order in which their votes were summed.
    for (std::size_t k = 0; with_spearman && k < rated_stimuli.size(); ++k) panel_[k] = std::round(panel_[k] * 0x1p30);
    return {.pearson = linear,
            .spearman = with_spearman ? compute_spearman(observer_scores, panel_) : undefined,
            .constant_voter = std::isnan(linear) && compute_variance(panel_) > 0};
  }

 private:
  void update_mean(std::size_t stimulus) {
    double sum = 0;
    rater_counts_[stimulus] = 0;
    for (const Vote& vote : stimuli_[stimulus]) {
      if (removed_[vote.observer]) continue;
      sum += vote.score;
      ++rater_counts_[stimulus];
    }
    means_[stimulus] = rater_counts_[stimulus] > 0 ? sum / rater_counts_[stimulus] : undefined;
  }

  Votes storage_;
  std::vector<std::span<const Vote>> stimuli_;
  std::vector<std::vector<std::uint32_t>> rated_stimuli_;
  std::vector<std::vector<double>> observer_scores_;
  std::vector<char> removed_;
  std::vector<double> means_;
  std::vector<std::size_t> rater_counts_;
  std::vector<double> panel_;
};

}  // namespace

bool ExtremeVotes::is_erratic(std::size_t percent) const {
  const std::size_t extreme = above_count + below_count;
  return 100 * extreme > percent * vote_count &&
         10 * (std::max(above_count, below_count) - std::min(above_count, below_count)) < 3 * extreme;
}

KurtosisCounts count_extreme_votes(const Votes& votes) {
  KurtosisCounts counts{.observers = std::vector<ExtremeVotes>(votes.observer_count)};
  const auto has_lower_repetition = [](const Vote& a, const Vote& b) { return a.repetition < b.repetition; };
  std::vector<Vote> sorted;
  for (const std::span<const Vote> stimulus : group_by_stimulus(votes)) {
    sorted.assign(stimulus.begin(), stimulus.end());
    if (!std::is_sorted(sorted.begin(), sorted.end(), has_lower_repetition))
      std::sort(sorted.begin(), sorted.end(), has_lower_repetition);
    for (auto first = sorted.begin(); first != sorted.end();) {
      const auto last = std::upper_bound(first, sorted.end(), *first, has_lower_repetition);
      count_presentation({first, last}, counts);
      first = last;
    }
  }
  return counts;
}

std::vector<PanelAgreement> compute_panel_agreement(const Votes& votes) {
  PanelMeans panel(votes);
  std::vector<PanelAgreement> observers(votes.observer_count);
  for (std::size_t i = 0; i < votes.observer_count; ++i) observers[i] = panel.compute_agreement(i, true);
  return observers;
}

CorrelationScreening screen_by_correlation(const std::vector<PanelAgreement>& observers, double max_threshold) {
  std::vector<double> defined;
  for (const PanelAgreement& observer : observers) {
    if (!std::isnan(observer.pearson)) defined.push_back(std::min(observer.pearson, observer.spearman));
  }
  CorrelationScreening result{.mean_minus_sd = compute_mean(defined) - compute_sd(defined)};
  result.threshold = std::fmin(max_threshold, result.mean_minus_sd);
  for (const PanelAgreement& observer : observers) {
    result.rejected.push_back(observer.constant_voter ||
                              std::min(observer.pearson, observer.spearman) <= result.threshold);
  }
  return result;
}

std::vector<Removal> screen_by_p913(const Votes& votes, double threshold) {
  PanelMeans panel(votes);
  std::vector<Removal> removals;
  while (true) {
    Removal worst;
    double min_correlation = threshold;
    std::size_t remaining_count = 0;
    for (std::size_t i = 0; i < votes.observer_count; ++i) {
      if (!panel.is_on_panel(i)) continue;
      ++remaining_count;
      const PanelAgreement agreement = panel.compute_agreement(i, false);
      const double rank = agreement.constant_voter ? -2 : agreement.pearson;
      if (!(rank < min_correlation)) continue;
      min_correlation = rank;
      worst = {i, agreement.pearson};
    }
    if (min_correlation == threshold || remaining_count <= 2) return removals;
    removals.push_back(worst);
    panel.remove_observer(worst.observer);
  }
}

}  // namespace meshjury::statistics
