#pragma once

// The ordering constraint: consecutive trials never show the same object.

#include <optional>
#include <vector>

#include "experiment/planning/selection.h"

namespace meshjury::experiment {

/// Throws InputError if the constraint is enabled and `object_trial_count` is too large a part of `total_trial_count`
/// to satisfy it.
void require_separable_content(const Protocol& protocol, std::size_t content, std::size_t object_trial_count,
                               std::size_t total_trial_count);

/// Returns `trials` in a random order that satisfies the constraint whenever any order does.
std::vector<UnorderedTrial> shuffle_trials(const Protocol& protocol, std::vector<UnorderedTrial> trials,
                                           Random& random);

/// Returns dummy trials from `pool` that satisfy the constraint between `content_before` and `content_after`. This can
/// require `count` + 1 trials.
std::vector<UnorderedTrial> select_dummy_trials(const Protocol& protocol, const std::vector<UnorderedTrial>& pool,
                                                std::size_t count, std::optional<std::size_t> content_before,
                                                std::size_t content_after, Random& random);

}  // namespace meshjury::experiment
