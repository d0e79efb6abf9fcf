#pragma once

#include <cstddef>
#include <vector>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/factorial/cell_table.h"
#include "analysis/statistics/factorial/fixed_effects.h"

namespace meshjury::statistics::factorial {

struct RemlFit;

/// A t test of a contrast with observers, or contents, as the sampling units. It is paired over the clusters that have
/// both levels, and is Welch's test if fewer than two have. It is undefined if a level then has only one cluster.
struct ClusterTest {
  std::size_t paired_count = 0;    ///< the clusters that have both levels
  std::size_t positive_count = 0;  ///< those of them in which the difference is positive
  double difference = undefined;
  double se = undefined;
  double df = undefined;
  double p = undefined;
};

/// Tests that stay valid if the contrast itself varies between observers and between contents.
struct ClusterTests {
  ClusterTest by_observer;
  ClusterTest by_content;
  /// The largest of the two p-values and that of Clark's min F'. With one observer or one content, the other test's.
  /// It is 1 if their signs differ from the model's, and undefined if a required test is.
  double p = undefined;
};

class ClusterTester {
 public:
  /// `table` and `fit` must outlive the tester.
  ClusterTester(const CellTable& table, const FixedEffects& fixed, const RemlFit& fit);

  /// `difference` is the model's estimate of the mean of `cells_a` minus that of `cells_b`.
  [[nodiscard]] ClusterTests test_difference(double difference, const std::vector<std::size_t>& cells_a,
                                             const std::vector<std::size_t>& cells_b) const;

 private:
  struct ClusterResiduals;
  [[nodiscard]] ClusterResiduals average_residuals(const std::vector<std::size_t>& cells) const;

  const CellTable* table_;
  const RemlFit* fit_;
  std::vector<double> cell_means_;
  std::vector<std::vector<std::size_t>> cell_stimuli_;
};

}  // namespace meshjury::statistics::factorial
