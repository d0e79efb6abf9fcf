#pragma once

// 95% intervals for the cases in which Student's interval or Annex E's is too narrow.

#include <vector>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/ratings/observer_model.h"
#include "analysis/statistics/ratings/votes.h"

namespace meshjury::statistics {

/// The values that a score can take.
struct ScoreDomain {
  double lowest = undefined;   ///< undefined if unknown
  double highest = undefined;  ///< likewise
  double step = 0;             ///< see `estimate_vote_step`
};

/// Returns the typical size of a deviation from a unanimous vote: the larger of the smallest difference between two
/// votes that are adjacent in `votes.list` and the pooled sd within stimuli. It is one grade on a graded scale.
/// Returns 0 if all votes are equal.
double estimate_vote_step(const Votes& votes);

/// Returns `estimate` with its Student interval extended where the sample sd understates the population's: if the
/// votes are nearly unanimous, or lie within one sd of an end of the scale. The result is clipped to the scale.
/// `estimate` is a mean or a difference of means, to which each observer contributes `votes_per_observer` votes.
Estimate adjust_interval(Estimate estimate, const ScoreDomain& domain, double votes_per_observer = 1);

struct ModelHalfWidths {
  double absolute = undefined;  ///< for the population's score
  double relative = undefined;  ///< for its distance from the study's mean, in which the panel's mean bias cancels
};

/// Returns the 95% half-widths of each stimulus's score under `model`, which was fitted to `votes`. They allow for the
/// observers' unequal weights, and for the estimation of those weights and of the biases from the same votes.
std::vector<ModelHalfWidths> compute_model_half_widths(const Votes& votes, const ObserverModel& model);

}  // namespace meshjury::statistics
