#pragma once

// Means over several stimuli, and their differences, with observers as the independent units. Where everybody rated
// everything, these are Student's interval of the observers' means and the paired t-test. Otherwise they are the
// cluster-robust forms (Bell and McCaffrey 2002), which for separate panels give Welch's standard error.

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/ratings/votes.h"

namespace meshjury::statistics {

struct GroupMean {
  Estimate estimate;

  /// Each observer's contribution to the error. Their squares sum to the variance of the mean.
  std::vector<std::pair<std::uint32_t, double>> influences;
};

struct TestedDifference {
  Estimate estimate;
  double p = undefined;  ///< two-sided
};

class GroupAverager {
 public:
  /// `scores` has one entry per stimulus, NaN if missing. `votes` give their uncertainty, and must outlive this object.
  GroupAverager(const Votes& votes, std::vector<double> scores);
  GroupAverager(const GroupAverager&) = delete;
  GroupAverager& operator=(const GroupAverager&) = delete;

  /// Returns the unweighted mean over those of `stimuli` that have a score.
  GroupMean compute_group_mean(std::span<const std::size_t> stimuli);

  /// Tests `a` minus `b`. If all observers differ by exactly the same amount, t is infinite and p is that of the sign
  /// test.
  TestedDifference compare_means(const GroupMean& a, const GroupMean& b);

 private:
  Votes storage_;
  std::vector<std::span<const Vote>> stimuli_;
  std::vector<double> scores_;
  std::vector<double> sums_;  ///< by observer; NaN between calls
};

}  // namespace meshjury::statistics
