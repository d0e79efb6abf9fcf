#include "analysis/statistics/ratings/mean_scores.h"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/basic/distributions.h"

namespace meshjury::statistics {

MeanScore compute_mean_score(std::span<const Vote> votes) {
  if (votes.empty()) return {};
  double sum = 0;
  bool unanimous = true;
  for (const Vote& vote : votes) {
    sum += vote.score;
    unanimous = unanimous && vote.score == votes.front().score;
  }
  const double count = votes.size();
  MeanScore result{.estimate = {.score = unanimous ? votes.front().score : sum / count}, .vote_count = votes.size()};
  Estimate& estimate = result.estimate;
  double sum_of_squares = 0;
  double observer_squares = 0;
  double observer_sum = 0;
  for (std::size_t i = 0; i < votes.size(); ++i) {
    const double residual = votes[i].score - estimate.score;
    sum_of_squares += residual * residual;
    observer_sum += residual;
    if (i + 1 < votes.size() && votes[i + 1].observer == votes[i].observer) continue;
    observer_squares += observer_sum * observer_sum;
    observer_sum = 0;
    ++estimate.n;
  }
  if (count > 1) result.sd_of_votes = std::sqrt(sum_of_squares / (count - 1));
  if (estimate.n < 2) return result;
  const double n = estimate.n;
  estimate.sd = std::sqrt(observer_squares / (n - 1)) * (n / count);
  estimate.set_half_width(get_t_975(n - 1) * estimate.sd / std::sqrt(n));
  return result;
}

std::vector<MeanScore> compute_mean_scores(const Votes& votes) {
  std::vector<MeanScore> scores;
  scores.reserve(votes.stimulus_count);
  for (const std::span<const Vote> stimulus : group_by_stimulus(votes)) scores.push_back(compute_mean_score(stimulus));
  return scores;
}

Votes compute_differential_votes(const Votes& votes, std::span<const std::optional<std::uint32_t>> references,
                                 double scale_max, bool crush) {
  Votes storage;
  const auto averages = group_by_stimulus(average_repetitions(votes, storage));
  Votes result{votes.stimulus_count, votes.observer_count};
  result.list.reserve(votes.list.size());
  for (Vote vote : votes.list) {
    if (!references[vote.stimulus]) continue;
    const std::span<const Vote> reference = averages[*references[vote.stimulus]];
    const auto reference_vote = std::ranges::lower_bound(reference, vote.observer, {}, &Vote::observer);
    if (reference_vote == reference.end() || reference_vote->observer != vote.observer) continue;
    vote.score = vote.score - reference_vote->score + scale_max;
    if (crush && vote.score > 5) vote.score = 7 * vote.score / (2 + vote.score);
    result.list.push_back(vote);
  }
  return result;
}

std::vector<Estimate> compute_observer_biases(const Votes& votes) {
  const std::vector<MeanScore> means = compute_mean_scores(votes);
  std::vector<std::vector<double>> offsets(votes.observer_count);
  for (const Vote& vote : votes.list)
    offsets[vote.observer].push_back(vote.score - means[vote.stimulus].estimate.score);
  std::vector<Estimate> biases;
  biases.reserve(votes.observer_count);
  for (const std::vector<double>& observer_offsets : offsets) biases.push_back(estimate_mean(observer_offsets));
  return biases;
}

Votes remove_biases(Votes votes, std::span<const Estimate> biases) {
  for (Vote& vote : votes.list) vote.score -= biases[vote.observer].score;
  return votes;
}

}  // namespace meshjury::statistics
