#pragma once

#include "analysis/results/ratings.h"
#include "core/context.h"

namespace meshjury::results {

/// Applies Analysis::screening: marks the rejected observers with their reasons, and records the statistics in
/// `details`.
void screen_raters(const statistics::Votes& votes, const Options& options, Analysis& analysis, RatingDetails& details,
                   const Context& context);

}  // namespace meshjury::results
