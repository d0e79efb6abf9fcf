#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace meshjury::statistics {

/// False and true positive rates from (0, 0) to (1, 1), thinned for drawing.
using RocCurve = std::vector<std::array<double, 2>>;

struct KrasulaMetric {
  int orientation = 1;  ///< -1 if the metric falls as the score rises
  double auc_different_similar = 0;
  double auc_better_worse = 0;
  double c0 = 0;            ///< the fraction of different pairs that the metric orders correctly
  double threshold_95 = 0;  ///< the difference in the metric that 95% of similar pairs stay below
  RocCurve different_similar;
  RocCurve better_worse;
};

/// Two-sided and uncorrected; by DeLong's test for the areas.
struct KrasulaDifference {
  std::size_t a = 0, b = 0;  ///< indices of metrics
  double p_different_similar = 0;
  double p_better_worse = 0;
  double p_c0 = 0;
};

struct KrasulaAnalysis {
  std::size_t pair_count = 0;
  std::size_t different_count = 0;  ///< pairs whose scores are more than 1.96 standard errors apart
  std::vector<KrasulaMetric> metrics;
  std::vector<KrasulaDifference> differences;
};

/// Krasula, Fliegel, Le Callet and Klima, "On the accuracy of objective image and video quality models", QoMEX 2016.
/// Only rows of one group are paired. All values are finite. A figure is NaN if a class of pairs that it needs is
/// empty. Time and memory grow with the number of pairs.
KrasulaAnalysis compute_krasula_analysis(std::span<const double> scores, std::span<const double> standard_errors,
                                         std::span<const std::size_t> groups,
                                         std::span<const std::vector<double>> metrics);

}  // namespace meshjury::statistics
