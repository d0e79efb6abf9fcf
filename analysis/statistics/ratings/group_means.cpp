#include "analysis/statistics/ratings/group_means.h"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/basic/distributions.h"

namespace meshjury::statistics {
namespace {

Estimate estimate_from_variance(double score, std::size_t n, double variance_of_score) {
  Estimate estimate{.n = n, .score = score};
  if (n < 2) return estimate;
  estimate.sd = std::sqrt(n * variance_of_score);
  estimate.set_half_width(get_t_975(n - 1.0) * std::sqrt(variance_of_score));
  return estimate;
}

}  // namespace

GroupAverager::GroupAverager(const Votes& votes, std::vector<double> scores)
    : stimuli_(group_by_stimulus(average_repetitions(votes, storage_))),
      scores_(std::move(scores)),
      sums_(votes.observer_count, undefined) {}

GroupMean GroupAverager::compute_group_mean(std::span<const std::size_t> stimuli) {
  std::vector<std::span<const Vote>> members;
  std::vector<double> scores;
  std::vector<std::uint32_t> observers;
  for (const std::size_t j : stimuli) {
    if (std::isnan(scores_[j]) || stimuli_[j].empty()) continue;
    members.push_back(stimuli_[j]);
    scores.push_back(scores_[j]);
    for (const Vote& vote : stimuli_[j]) {
      if (std::isnan(std::exchange(sums_[vote.observer], 0))) observers.push_back(vote.observer);
    }
  }
  const double score = compute_mean(scores);
  for (const std::span<const Vote> votes : members) {
    double sum = 0;
    for (const Vote& vote : votes) sum += vote.score;
    // A single vote has no residual about its stimulus's mean, so its residual is taken from the group's mean.
    const bool is_single_vote = votes.size() == 1;
    const double centre = is_single_vote ? score : sum / votes.size();
    const double unit_count = is_single_vote ? observers.size() : votes.size();
    const double weight = std::sqrt(unit_count / std::max(unit_count - 1, 1.0)) / votes.size() / members.size();
    for (const Vote& vote : votes) sums_[vote.observer] += weight * (vote.score - centre);
  }

  GroupMean group;
  group.influences.reserve(observers.size());
  double sum_of_squares = 0;
  for (const std::uint32_t observer : observers) {
    const double influence = std::exchange(sums_[observer], undefined);
    group.influences.emplace_back(observer, influence);
    sum_of_squares += influence * influence;
  }
  group.estimate = estimate_from_variance(score, observers.size(), sum_of_squares);
  return group;
}

TestedDifference GroupAverager::compare_means(const GroupMean& a, const GroupMean& b) {
  for (const auto& [observer, influence] : b.influences) sums_[observer] = 0;
  for (const auto& [observer, influence] : a.influences) sums_[observer] = influence;
  for (const auto& [observer, influence] : b.influences) sums_[observer] -= influence;
  double sum_of_squares = 0;
  for (const GroupMean* group : {&a, &b}) {
    for (const auto& [observer, influence] : group->influences) {
      const double net = std::exchange(sums_[observer], undefined);
      if (!std::isnan(net)) sum_of_squares += net * net;
    }
  }
  const std::size_t n = std::min(a.estimate.n, b.estimate.n);
  const double difference = a.estimate.score - b.estimate.score;
  TestedDifference result{.estimate = estimate_from_variance(difference, n, sum_of_squares)};
  if (n < 2) return result;
  const double rounding_tolerance = 1e-12 * (std::abs(a.estimate.score) + std::abs(b.estimate.score));
  if (std::sqrt(sum_of_squares) > rounding_tolerance) {
    result.p = compute_t_two_sided_p(difference / std::sqrt(sum_of_squares), n - 1.0);
  } else {
    result.p = std::abs(difference) > rounding_tolerance ? std::exp2(1.0 - n) : 1;
  }
  return result;
}

}  // namespace meshjury::statistics
