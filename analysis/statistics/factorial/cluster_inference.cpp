#include "analysis/statistics/factorial/cluster_inference.h"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/basic/distributions.h"
#include "analysis/statistics/factorial/reml_fit.h"

namespace meshjury::statistics::factorial {
namespace {

struct RunningMean {
  double sum = 0;
  std::size_t count = 0;

  void add_value(double value) {
    sum += value;
    ++count;
  }
  [[nodiscard]] double get_mean() const { return sum / static_cast<double>(count); }
};

double compute_t_p(double difference, double se, double df) {
  if (se == 0) return difference == 0 ? 1 : 0;
  return compute_t_two_sided_p(difference / se, df);
}

ClusterTest test_sample_mean(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  return {.difference = compute_mean(values), .se = compute_sd(values) / std::sqrt(count), .df = count - 1};
}

/// Tests `difference` against the sum of two independent error variances, with Welch's degrees of freedom.
ClusterTest test_with_summed_errors(double difference, const ClusterTest& first, const ClusterTest& second) {
  const double se = std::hypot(first.se, second.se);
  const double df = 1 / (std::pow(first.se / se, 4) / first.df + std::pow(second.se / se, 4) / second.df);
  return {.difference = difference, .se = se, .df = df, .p = compute_t_p(difference, se, df)};
}

ClusterTest test_clusters(double difference, const std::vector<RunningMean>& a, const std::vector<RunningMean>& b) {
  std::vector<double> differences;
  std::vector<double> means_a;
  std::vector<double> means_b;
  for (std::size_t cluster = 0; cluster < a.size(); ++cluster) {
    if (a[cluster].count > 0) means_a.push_back(a[cluster].get_mean());
    if (b[cluster].count > 0) means_b.push_back(b[cluster].get_mean());
    if (a[cluster].count > 0 && b[cluster].count > 0)
      differences.push_back(difference + means_a.back() - means_b.back());
  }
  ClusterTest test;
  if (differences.size() >= 2) {
    test = test_sample_mean(differences);
    test.p = compute_t_p(test.difference, test.se, test.df);
  } else if (means_a.size() >= 2 && means_b.size() >= 2) {
    const ClusterTest first = test_sample_mean(means_a);
    const ClusterTest second = test_sample_mean(means_b);
    test = test_with_summed_errors(difference + first.difference - second.difference, first, second);
  }
  test.paired_count = differences.size();
  test.positive_count = std::ranges::count_if(differences, [](double value) { return value > 1e-9; });
  return test;
}

}  // namespace

/// Each cluster's mean residual from the cell means and from the predicted effects of the other kind of cluster.
struct ClusterTester::ClusterResiduals {
  std::vector<RunningMean> observers;
  std::vector<RunningMean> contents;
};

ClusterTester::ClusterTester(const CellTable& table, const FixedEffects& fixed, const RemlFit& fit)
    : table_(&table), fit_(&fit), cell_means_(table.cells.size()), cell_stimuli_(table.cells.size()) {
  for (std::size_t cell = 0; cell < table.cells.size(); ++cell)
    for (const std::uint32_t column : fixed.cell_columns[cell]) cell_means_[cell] += fit.coefficients[column];
  for (std::size_t stimulus = 0; stimulus < table.get_stimulus_count(); ++stimulus)
    cell_stimuli_[table.stimulus_cells[stimulus]].push_back(stimulus);
}

ClusterTester::ClusterResiduals ClusterTester::average_residuals(const std::vector<std::size_t>& cells) const {
  ClusterResiduals residuals{std::vector<RunningMean>(table_->observer_count),
                             std::vector<RunningMean>(table_->content_count)};
  for (const std::size_t cell : cells) {
    for (const std::size_t stimulus : cell_stimuli_[cell]) {
      const std::uint32_t content = table_->stimulus_contents[stimulus];
      RunningMean stimulus_residual;
      for (std::size_t vote = table_->vote_offsets[stimulus]; vote < table_->vote_offsets[stimulus + 1]; ++vote) {
        const std::uint32_t observer = table_->vote_observers[vote];
        const double residual = table_->scores[vote] - cell_means_[cell];
        residuals.observers[observer].add_value(residual - fit_->random_effects[content_component][content]);
        stimulus_residual.add_value(residual - fit_->random_effects[observer_component][observer]);
      }
      residuals.contents[content].add_value(stimulus_residual.get_mean());
    }
  }
  return residuals;
}

ClusterTests ClusterTester::test_difference(double difference, const std::vector<std::size_t>& cells_a,
                                            const std::vector<std::size_t>& cells_b) const {
  const ClusterResiduals a = average_residuals(cells_a);
  const ClusterResiduals b = average_residuals(cells_b);
  ClusterTests tests{test_clusters(difference, a.observers, b.observers),
                     test_clusters(difference, a.contents, b.contents)};
  std::vector<ClusterTest> required;
  if (table_->observer_count > 1) required.push_back(tests.by_observer);
  if (table_->content_count > 1) required.push_back(tests.by_content);
  if (required.size() == 2) {
    const double smallest = std::min(std::abs(required[0].difference), std::abs(required[1].difference));
    required.push_back(test_with_summed_errors(std::copysign(smallest, difference), required[0], required[1]));
  }
  double p = 0;
  for (const ClusterTest& test : required) {
    if (std::isnan(test.p)) return tests;
    p = std::max(p, test.difference * difference > 0 ? test.p : 1);
  }
  tests.p = p;
  return tests;
}

}  // namespace meshjury::statistics::factorial
