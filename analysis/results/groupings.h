#pragma once

#include "analysis/results/analysis.h"
#include "analysis/statistics/ratings/votes.h"
#include "core/context.h"

namespace meshjury::results {

/// Fills Analysis::groupings: by content, by each factor, by condition and by stimulus. Without factors, stimuli that
/// share an id across contents form a condition. The indices of `votes` are those of Analysis::stimuli. For ratings
/// with factors, Analysis::factor_effects is fitted concurrently.
void add_group_means(const statistics::Votes& votes, const Options& options, Analysis& analysis,
                     const Context& context);

/// Adds means by factor and condition for `scores` that are not derived from votes, with contents as the independent
/// units.
void add_means_over_contents(const std::vector<double>& scores, const Options& options, Analysis& analysis);

/// Returns each stimulus's id, prefixed with its content if the ids alone are not unique.
std::vector<std::string> make_unique_stimulus_names(const std::vector<StimulusResult>& stimuli);

}  // namespace meshjury::results
