#pragma once

// Detects numbers such as -1, 0 and 99 that probably mean "no response".

#include <optional>
#include <span>
#include <vector>

#include "analysis/statistics/ratings/votes.h"

namespace meshjury::tables {

/// Returns the conventional codes (-1, -9, 99, 999 and the like) that lie outside the range of all other votes.
/// `allows_negative` is true for differences and graded comparisons, where -1 is an ordinary vote.
std::vector<double> find_out_of_range_codes(std::span<const statistics::Vote> votes, bool allows_negative);

/// Returns a rare vote, such as 55 among grades from 1 to 5, that is far above the scale of all others.
std::optional<double> find_stray_vote(std::span<const statistics::Vote> votes);

/// Returns a value at the end of the votes' range, such as 0, that occurs regardless of the stimulus's other votes.
std::optional<double> find_in_range_code(std::span<const statistics::Vote> votes);

}  // namespace meshjury::tables
