#pragma once

#include "analysis/results/analysis.h"
#include "analysis/tables/vote_table.h"

namespace meshjury::results {

struct VoteScale {
  double min_vote = undefined;  ///< both NaN if unknown
  double max_vote = undefined;
  bool higher_is_better = true;
  bool is_differential = false;  ///< DSCQS and graded comparison
};

/// Determines the scale from `options`, the method or else the votes, and adds a note on what was assumed. Throws
/// InputError, naming the cell, for a vote outside the scale.
VoteScale find_vote_scale(const tables::Table& table, const tables::VoteTable& votes, const Options& options,
                          Analysis& analysis);

}  // namespace meshjury::results
