#pragma once

#include <span>
#include <vector>

#include "analysis/statistics/ratings/screening.h"
#include "analysis/statistics/ratings/votes.h"
#include "analysis/statistics/screening/verdict.h"

namespace meshjury::statistics {

/// Applies BT.500's kurtosis rule to `extreme_votes` (from `count_extreme_votes`; empty skips the rule), then rejects
/// observers whose correlation with the others' means is both below half of the median observer's and significantly
/// below that of an observer with 1.5 times the median noise. An observer who fails both rules gets the second rule's
/// more specific reason. `checks` is empty or has one entry per observer. Runs in linear time.
std::vector<ScreeningVerdict> screen_ratings(const Votes& votes, std::span<const ExtremeVotes> extreme_votes,
                                             std::span<const CheckTally> checks = {});

}  // namespace meshjury::statistics
