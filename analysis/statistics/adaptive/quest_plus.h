#pragma once

#include <span>
#include <vector>

#include "analysis/statistics/adaptive/psychometric.h"

namespace meshjury::statistics {

// Watson, "QUEST+: a general multidimensional Bayesian adaptive psychometric method", Journal of Vision 17(3), 2017.
// `levels` lists every level that can be shown, with its answer counts. The prior over `curves` is uniform.

/// Returns the posterior probability of each curve.
std::vector<double> compute_quest_posterior(std::span<const Weibull> curves, std::span<const LevelCount> levels);

/// Returns the index of the level that minimises the expected entropy of the posterior.
std::size_t choose_quest_level(std::span<const Weibull> curves, std::span<const LevelCount> levels);

}  // namespace meshjury::statistics
