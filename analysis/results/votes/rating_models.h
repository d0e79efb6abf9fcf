#pragma once

#include <optional>

#include "analysis/results/ratings.h"
#include "analysis/results/votes/vote_scale.h"
#include "core/context.h"

namespace meshjury::results {

ScoreDescription describe_rating_score(const Analysis& analysis, const VoteScale& scale, const Options& options);

/// Returns the votes that Analysis::model averages, or nullopt if it uses `votes` unchanged.
std::optional<statistics::Votes> transform_votes(const statistics::Votes& votes, const VoteScale& scale,
                                                 const Options& options, Analysis& analysis, const Context& context);

}  // namespace meshjury::results
