#include "analysis/statistics/ratings/group_tests.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/statistics/basic/distributions.h"
#include "core/random.h"

namespace meshjury::statistics {
namespace {

constexpr std::size_t max_assignment_count = 2000;

OrderTest correlate_assigned_groups(std::span<const std::span<const Vote>> observers,
                                    std::span<const std::size_t> group_indices, std::size_t stimulus_count) {
  std::vector<std::array<double, 2>> sums(stimulus_count);
  std::vector<std::array<double, 2>> counts(stimulus_count);
  for (std::size_t i = 0; i < observers.size(); ++i) {
    for (const Vote& vote : observers[i]) {
      sums[vote.stimulus][group_indices[i]] += vote.score;
      ++counts[vote.stimulus][group_indices[i]];
    }
  }
  std::array<std::vector<double>, 2> means;
  for (std::size_t j = 0; j < stimulus_count; ++j) {
    if (counts[j][0] == 0 || counts[j][1] == 0) continue;
    // Rounding keeps equal means tied, whatever the order of summation.
    for (std::size_t g = 0; g < 2; ++g) means[g].push_back(std::round(sums[j][g] / counts[j][g] * 1e9) / 1e9);
  }
  if (means[0].size() < 3) return {};
  return {.pearson = compute_pearson(means[0], means[1]), .spearman = compute_spearman(means[0], means[1])};
}

}  // namespace

WelchTest run_welch_test(const Estimate& a, const Estimate& b) {
  const auto count_a = static_cast<double>(a.n);
  const auto count_b = static_cast<double>(b.n);
  const double variance_a = a.sd * a.sd / count_a;
  const double variance_b = b.sd * b.sd / count_b;
  const double variance = variance_a + variance_b;
  WelchTest test{.difference = {.n = a.n + b.n, .score = a.score - b.score}};
  if (std::isnan(variance) || variance < 1e-24) return test;
  test.df = variance * variance / (variance_a * variance_a / (count_a - 1) + variance_b * variance_b / (count_b - 1));
  test.p = compute_t_two_sided_p(test.difference.score / std::sqrt(variance), test.df);
  test.difference.set_half_width(compute_t_quantile(0.975, test.df) * std::sqrt(variance));
  return test;
}

OrderTest run_order_test(std::span<const std::vector<Vote>> a, std::span<const std::vector<Vote>> b,
                         std::size_t stimulus_count) {
  std::vector<std::span<const Vote>> observers(a.begin(), a.end());
  observers.insert(observers.end(), b.begin(), b.end());
  std::vector<std::size_t> group_indices(a.size(), 0);
  group_indices.resize(observers.size(), 1);
  OrderTest test = correlate_assigned_groups(observers, group_indices, stimulus_count);
  if (std::isnan(test.spearman)) return test;

  double assignment_count = 1;
  for (std::size_t i = 1; i <= a.size(); ++i)
    assignment_count *= static_cast<double>(b.size() + i) / static_cast<double>(i);
  const bool is_exact = assignment_count <= max_assignment_count;
  Random random(1);
  std::size_t total_count = 1;  // the observed assignment
  std::size_t extreme_count = 1;
  for (; total_count < max_assignment_count; ++total_count) {
    if (!is_exact) {
      random.shuffle_items(group_indices);
    } else if (!std::ranges::next_permutation(group_indices).found) {
      break;
    }
    const double spearman = correlate_assigned_groups(observers, group_indices, stimulus_count).spearman;
    if (std::isnan(spearman) || spearman <= test.spearman + 1e-12) ++extreme_count;
  }
  test.p = static_cast<double>(extreme_count) / static_cast<double>(total_count);
  return test;
}

}  // namespace meshjury::statistics
