#pragma once

#include <string>
#include <vector>

#include "analysis/results/analysis.h"

namespace meshjury::results {

/// Sets `grouping.basis`. If the groups differ in their contents or in the levels of the other factors, their members
/// are restricted to the combinations that all groups share, provided that at least a third of the stimuli remain.
/// Groups of contents are never restricted. `scores` is parallel to Analysis::stimuli, with NaN for a missing score.
void match_groups(Grouping& grouping, const Analysis& analysis, const std::vector<double>& scores);

/// Returns a sentence on what the means of `grouping` cover, or an empty string if its basis is `balanced`.
std::string describe_grouping_basis(const Grouping& grouping);

}  // namespace meshjury::results
