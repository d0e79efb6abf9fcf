#include "analysis/statistics/validation/krasula.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/basic/distributions.h"

namespace meshjury::statistics {
namespace {

struct RowPairs {
  std::vector<std::array<std::uint32_t, 2>> rows;  ///< the higher score first; the different pairs come first
  std::size_t different_count = 0;
};

/// DeLong's placement values: for each pair, twice the number of members of the other class that it is correctly
/// ordered against, with a tie counting once.
struct Placements {
  std::vector<std::uint32_t> different_similar;
  std::vector<std::uint32_t> better_worse;  ///< of the different pairs
};

struct PairDifference {
  double magnitude = 0;
  std::uint32_t pair = 0;
  bool is_concordant = false;
};

/// Counts of similar pairs, and of different pairs that the metric orders correctly or incorrectly.
struct PairClassCounts {
  std::uint32_t similar_count = 0, concordant_count = 0, discordant_count = 0;

  void count_pair(const PairDifference& gap, std::size_t different_count) {
    ++(gap.pair >= different_count ? similar_count : gap.is_concordant ? concordant_count : discordant_count);
  }
};

RowPairs pair_rows(std::span<const double> scores, std::span<const double> errors,
                   std::span<const std::size_t> groups) {
  std::vector<std::vector<std::uint32_t>> members(groups.empty() ? 0 : std::ranges::max(groups) + 1);
  for (std::uint32_t row = 0; row < groups.size(); ++row) members[groups[row]].push_back(row);
  RowPairs pairs;
  for (const std::vector<std::uint32_t>& rows : members) {
    for (std::size_t first = 0; first < rows.size(); ++first) {
      for (const std::uint32_t j : std::span(rows).subspan(first + 1)) {
        const std::uint32_t i = rows[first];
        pairs.rows.push_back(scores[i] >= scores[j] ? std::array{i, j} : std::array{j, i});
        if (std::abs(scores[i] - scores[j]) > 1.96 * std::sqrt(errors[i] * errors[i] + errors[j] * errors[j])) {
          std::swap(pairs.rows[pairs.different_count++], pairs.rows.back());
        }
      }
    }
  }
  return pairs;
}

void extend_curve(RocCurve& curve, double false_rate, double true_rate) {
  const auto [last_false, last_true] = curve.back();
  if (false_rate - last_false + true_rate - last_true > 0.01) curve.push_back({false_rate, true_rate});
}

double compute_auc(std::span<const std::uint32_t> placements, double other_class_count) {
  double sum = 0;
  for (const std::uint32_t placement : placements) sum += placement;
  return sum / (2 * other_class_count * static_cast<double>(placements.size()));
}

/// Computes both ROC analyses in one pass over the pairs, in descending order of the metric's difference.
Placements compute_placements(const RowPairs& pairs, std::span<const double> values, KrasulaMetric& metric) {
  std::vector<PairDifference> gaps(pairs.rows.size());
  PairClassCounts all;
  for (std::uint32_t pair = 0; pair < gaps.size(); ++pair) {
    const double gap = metric.orientation * (values[pairs.rows[pair][0]] - values[pairs.rows[pair][1]]);
    gaps[pair] = {std::abs(gap), pair, gap > 0};
    all.count_pair(gaps[pair], pairs.different_count);
  }
  std::sort(gaps.begin(), gaps.end(),
            [](const PairDifference& a, const PairDifference& b) { return a.magnitude > b.magnitude; });

  const auto different_count = static_cast<std::uint32_t>(pairs.different_count);
  const double m = different_count;
  Placements placed{std::vector<std::uint32_t>(gaps.size()), std::vector<std::uint32_t>(different_count)};
  std::vector<double> similar_gaps(all.similar_count);
  metric.different_similar = metric.better_worse = {{0, 0}};
  PairClassCounts above;
  for (std::size_t begin = 0, end = 0; begin < gaps.size(); begin = end) {
    PairClassCounts through = above;
    for (; end < gaps.size() && gaps[end].magnitude == gaps[begin].magnitude; ++end)
      through.count_pair(gaps[end], different_count);
    for (const PairDifference& gap : std::span(gaps).subspan(begin, end - begin)) {
      if (gap.pair >= different_count) {
        placed.different_similar[gap.pair] =
            above.concordant_count + above.discordant_count + through.concordant_count + through.discordant_count;
        continue;
      }
      placed.different_similar[gap.pair] = 2 * all.similar_count - above.similar_count - through.similar_count;
      placed.better_worse[gap.pair] =
          gap.magnitude == 0  ? 2 * all.concordant_count + through.discordant_count - above.discordant_count
          : gap.is_concordant ? 2 * different_count - above.discordant_count - through.discordant_count
                              : above.concordant_count + through.concordant_count;
    }
    std::fill(similar_gaps.rbegin() + above.similar_count, similar_gaps.rbegin() + through.similar_count,
              gaps[begin].magnitude);
    extend_curve(metric.different_similar, 1.0 * through.similar_count / all.similar_count,
                 (through.concordant_count + through.discordant_count) / m);
    if (gaps[begin].magnitude > 0)
      extend_curve(metric.better_worse, through.discordant_count / m, through.concordant_count / m);
    above = through;
  }
  metric.different_similar.push_back({1, 1});
  const RocCurve first_half = metric.better_worse;  // the curve is symmetric about the falling diagonal
  for (std::size_t i = first_half.size(); i-- > 0;) {
    metric.better_worse.push_back({1 - first_half[i][1], 1 - first_half[i][0]});
  }
  metric.auc_different_similar =
      compute_auc(std::span(placed.different_similar).first(different_count), all.similar_count);
  metric.auc_better_worse = compute_auc(placed.better_worse, m);
  metric.c0 = all.concordant_count / m;
  metric.threshold_95 = compute_sorted_quantile(similar_gaps, 0.95);
  return placed;
}

/// Returns one class's contribution to the variance of the difference between two areas.
double compute_delong_variance(std::span<const std::uint32_t> a, std::span<const std::uint32_t> b,
                               double other_class_count) {
  std::vector<double> differences(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) differences[i] = (1.0 * a[i] - b[i]) / (2 * other_class_count);
  return compute_variance(differences) / static_cast<double>(a.size());
}

double compute_z_test_p(double difference, double difference_variance) {
  return difference == 0 ? 1 : 2 * compute_normal_cdf(-std::abs(difference) / std::sqrt(difference_variance));
}

}  // namespace

KrasulaAnalysis compute_krasula_analysis(std::span<const double> scores, std::span<const double> standard_errors,
                                         std::span<const std::size_t> groups,
                                         std::span<const std::vector<double>> metrics) {
  const RowPairs pairs = pair_rows(scores, standard_errors, groups);
  KrasulaAnalysis result{.pair_count = pairs.rows.size(), .different_count = pairs.different_count};
  std::vector<Placements> placements;
  for (const std::vector<double>& values : metrics) {
    KrasulaMetric& metric = result.metrics.emplace_back();
    // Over all pairs this has the sign of Spearman's correlation; within groups it ignores the gaps between them.
    const std::vector<double> value_ranks = compute_ranks(values);
    const std::vector<double> score_ranks = compute_ranks(scores);
    double trend = 0;
    for (const auto [i, j] : pairs.rows) trend += (value_ranks[i] - value_ranks[j]) * (score_ranks[i] - score_ranks[j]);
    metric.orientation = trend < 0 ? -1 : 1;
    placements.push_back(compute_placements(pairs, values, metric));
  }
  const auto different_count = static_cast<double>(result.different_count);
  const auto similar_count = static_cast<double>(result.pair_count - result.different_count);
  for (std::size_t a = 0; a < metrics.size(); ++a) {
    for (std::size_t b = a + 1; b < metrics.size(); ++b) {
      const std::span first(placements[a].different_similar);
      const std::span second(placements[b].different_similar);
      const KrasulaMetric& u = result.metrics[a];
      const KrasulaMetric& v = result.metrics[b];
      const double c0 = (u.c0 + v.c0) / 2;
      result.differences.push_back(
          {a, b,
           compute_z_test_p(u.auc_different_similar - v.auc_different_similar,
                            compute_delong_variance(first.first(result.different_count),
                                                    second.first(result.different_count), similar_count) +
                                compute_delong_variance(first.subspan(result.different_count),
                                                        second.subspan(result.different_count), different_count)),
           compute_z_test_p(
               u.auc_better_worse - v.auc_better_worse,
               2 * compute_delong_variance(placements[a].better_worse, placements[b].better_worse, different_count)),
           compute_z_test_p(u.c0 - v.c0, c0 * (1 - c0) / different_count)});
    }
  }
  return result;
}

}  // namespace meshjury::statistics
