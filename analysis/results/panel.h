#pragma once

// Code common to ratings, traces and naming.

#include <string>
#include <vector>

#include "analysis/results/analysis.h"
#include "analysis/statistics/ratings/votes.h"
#include "analysis/tables/labels.h"

namespace meshjury::results {

/// Moves the stimuli, factors, observers and notes of `labels` into `analysis`.
void move_labels_into(tables::Labels labels, Analysis& analysis);

/// Returns `requested`, or the first of `allowed` if it is empty. Throws InputError if `requested` is not in `allowed`.
std::string resolve_option(std::string_view option, const std::string& requested,
                           const std::vector<std::string>& allowed, std::string_view responses);

/// Returns each observer's rejection flag. If all would be rejected, none is, and a note says so.
std::vector<bool> finalize_rejections(Analysis& analysis);

/// Adds notes on the limitations of a small, disconnected or unanimous panel. Call it after the stimuli have scores.
void add_panel_notes(const statistics::Votes& kept, Analysis& analysis);

}  // namespace meshjury::results
