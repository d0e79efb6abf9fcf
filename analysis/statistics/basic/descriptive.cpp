#include "analysis/statistics/basic/descriptive.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "analysis/statistics/basic/distributions.h"

namespace meshjury::statistics {
namespace {

// The mean of equal values can have a rounding error, which would give a nonzero variance.
bool are_all_values_equal(std::span<const double> values) {
  return std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) == values.end();
}

// Returns (value, index) pairs in ascending order of value, omitting NaNs.
std::vector<std::pair<double, std::size_t>> sort_with_indices(std::span<const double> values) {
  std::vector<std::pair<double, std::size_t>> sorted;
  sorted.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) sorted.emplace_back(values[i], i);
  }
  std::sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  return sorted;
}

}  // namespace

double compute_mean(std::span<const double> values) {
  return values.empty() ? undefined : std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

double compute_variance(std::span<const double> values) {
  if (values.size() < 2) return undefined;
  if (are_all_values_equal(values)) return 0;
  const double centre = compute_mean(values);
  double sum_of_squares = 0;
  for (const double value : values) sum_of_squares += (value - centre) * (value - centre);
  return sum_of_squares / (values.size() - 1);
}

double compute_sd(std::span<const double> values) { return std::sqrt(compute_variance(values)); }

double compute_sorted_quantile(std::span<const double> sorted, double probability) {
  if (sorted.empty() || std::isnan(probability)) return undefined;
  const double position = std::clamp(probability, 0.0, 1.0) * (sorted.size() - 1);
  const auto lower_index = static_cast<std::size_t>(position);
  return std::lerp(sorted[lower_index], sorted[std::min(lower_index + 1, sorted.size() - 1)], position - lower_index);
}

double compute_quantile(std::vector<double> values, double probability) {
  std::sort(values.begin(), values.end());
  return compute_sorted_quantile(values, probability);
}

std::vector<double> compute_ranks(std::span<const double> values) {
  const auto sorted = sort_with_indices(values);
  std::vector<double> result(values.size(), undefined);
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end].first == sorted[first].first) ++end;
    for (std::size_t i = first; i < end; ++i) result[sorted[i].second] = (first + end + 1) / 2.0;
  }
  return result;
}

double compute_pearson(std::span<const double> x, std::span<const double> y) {
  assert(x.size() == y.size());
  if (are_all_values_equal(x) || are_all_values_equal(y)) return undefined;
  const double mean_x = compute_mean(x);
  const double mean_y = compute_mean(y);
  double xx = 0;
  double yy = 0;
  double xy = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    xx += (x[i] - mean_x) * (x[i] - mean_x);
    yy += (y[i] - mean_y) * (y[i] - mean_y);
    xy += (x[i] - mean_x) * (y[i] - mean_y);
  }
  return std::clamp(xy / (std::sqrt(xx) * std::sqrt(yy)), -1.0, 1.0);
}

double compute_spearman(std::span<const double> x, std::span<const double> y) {
  return compute_pearson(compute_ranks(x), compute_ranks(y));
}

std::vector<double> adjust_p_values_holm(std::span<const double> p_values) {
  const auto sorted = sort_with_indices(p_values);
  std::vector<double> adjusted(p_values.size(), undefined);
  double running_max = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    running_max = std::max(running_max, sorted[i].first * (sorted.size() - i));
    adjusted[sorted[i].second] = std::min(running_max, 1.0);
  }
  return adjusted;
}

Estimate estimate_mean(std::span<const double> values) {
  Estimate estimate{.n = values.size(), .score = compute_mean(values), .sd = compute_sd(values)};
  estimate.set_half_width(get_t_975(estimate.n - 1.0) * estimate.sd / std::sqrt(estimate.n));
  return estimate;
}

Estimate estimate_proportion(std::size_t count, std::size_t total) {
  if (total == 0) return {};
  const double z = compute_normal_quantile(0.975);
  const double proportion = static_cast<double>(count) / total;
  const double centre = (count + z * z / 2) / (total + z * z);
  const double half_width = z * std::sqrt(count * (1 - proportion) + z * z / 4) / (total + z * z);
  return {.n = total,
          .score = proportion,
          .ci95_low = count == 0 ? 0 : centre - half_width,
          .ci95_high = count == total ? 1 : centre + half_width};
}

}  // namespace meshjury::statistics
