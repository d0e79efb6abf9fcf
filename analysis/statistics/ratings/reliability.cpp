#include "analysis/statistics/ratings/reliability.h"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/basic/distributions.h"

namespace meshjury::statistics {
namespace {

// Searches upwards from `lower_bound`, the large-sample approximation. Above one million, returns it as it is.
template <typename Predicate>
std::size_t find_min_panel_size(double lower_bound, Predicate is_sufficient) {
  if (!(lower_bound > 0 && lower_bound < 1e15)) return 0;
  auto n = std::max<std::size_t>(2, static_cast<std::size_t>(lower_bound));
  while (n < 1'000'000 && !is_sufficient(static_cast<double>(n))) ++n;
  return n;
}

}  // namespace

Reliability compute_reliability(const Votes& votes) {
  Votes storage;
  const Votes& averaged = average_repetitions(votes, storage);
  const std::size_t observer_count = count_voters(averaged);
  auto complete = group_by_stimulus(averaged);
  std::erase_if(complete, [&](std::span<const Vote> stimulus) { return stimulus.size() != observer_count; });
  Reliability result{.complete_stimulus_count = complete.size()};
  if (complete.size() < 2 || observer_count < 2) return result;

  const double n = complete.size();
  const double k = observer_count;
  std::vector<double> stimulus_means;
  std::vector<double> observer_means(observer_count);
  double within = 0;
  for (const std::span<const Vote> stimulus : complete) {
    const MeanScore score = compute_mean_score(stimulus);
    stimulus_means.push_back(score.estimate.score);
    within += score.sd_of_votes * score.sd_of_votes / n;
    for (std::size_t i = 0; i < observer_count; ++i) observer_means[i] += stimulus[i].score / n;
  }
  const double row_mean_square = k * compute_variance(stimulus_means);
  const double column_mean_square = n * compute_variance(observer_means);
  const double error = std::max(0.0, (n * within - column_mean_square) / (n - 1));
  if (row_mean_square == 0) return result;
  result.icc1_1 = (row_mean_square - within) / (row_mean_square + (k - 1) * within);
  result.icc1_k = 1 - within / row_mean_square;
  result.icc2_1 =
      (row_mean_square - error) / (row_mean_square + (k - 1) * error + k * (column_mean_square - error) / n);
  result.icc2_k = (row_mean_square - error) / (row_mean_square + (column_mean_square - error) / n);
  result.icc3_1 = (row_mean_square - error) / (row_mean_square + (k - 1) * error);
  result.icc3_k = 1 - error / row_mean_square;
  return result;
}

double compute_sos_parameter(std::span<const MeanScore> scores, double scale_min, double scale_max) {
  double products = 0;
  double squares = 0;
  for (const MeanScore& score : scores) {
    if (score.estimate.n < 2) continue;
    const double max_variance = (score.estimate.score - scale_min) * (scale_max - score.estimate.score);
    products += max_variance * score.sd_of_votes * score.sd_of_votes;
    squares += max_variance * max_variance;
  }
  return squares > 0 ? products / squares : undefined;
}

double compute_pooled_sd(std::span<const MeanScore> scores) {
  std::vector<double> variances;
  for (const MeanScore& score : scores) {
    if (score.estimate.n > 1) variances.push_back(score.sd_of_votes * score.sd_of_votes);
  }
  return std::sqrt(compute_mean(variances));
}

RequiredObserverCounts compute_required_observer_counts(double pooled_sd, double half_width, double difference) {
  const auto meets_half_width = [&](double n) { return get_t_975(n - 1) * pooled_sd / std::sqrt(n) <= half_width; };
  const auto meets_power = [&](double n) {
    const double df = 2 * n - 2;
    return !(compute_noncentral_t_tail(get_t_975(df), df, difference / pooled_sd * std::sqrt(n / 2)) < 0.8);
  };
  const double z = compute_normal_quantile(0.975);
  return {.pooled_sd = pooled_sd,
          .half_width = half_width,
          .count_for_half_width = find_min_panel_size(std::pow(z * pooled_sd / half_width, 2), meets_half_width),
          .difference = difference,
          .count_for_difference = find_min_panel_size(
              2 * std::pow((z + compute_normal_quantile(0.8)) * pooled_sd / difference, 2), meets_power)};
}

}  // namespace meshjury::statistics
