#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "analysis/statistics/method_traits.h"
#include "analysis/statistics/ratings/votes.h"
#include "analysis/tables/labels.h"
#include "analysis/tables/table.h"

namespace meshjury::tables {

struct VoteTable {
  Labels labels;
  statistics::Votes votes;
  std::vector<const Column*> vote_columns;
  statistics::VoteSource vote_source = statistics::VoteSource::direct;  ///< as the layout shows it
  std::vector<statistics::Vote> cell_values;   ///< marks or grades as the cells hold them; empty if those are `votes`
  const Column* observer_ids = nullptr;        ///< null if the header names the observers
  const Column* stimulus_ids = nullptr;        ///< null if the header names the stimuli
  std::vector<std::uint32_t> observer_order;   ///< observer indices in order of first appearance
  std::shared_ptr<const Table> reduced_table;  ///< owns the columns above if summaries or labels were removed
};

/// Reads a long table (a vote per row) or a wide one (a row per stimulus, or per observer).
VoteTable read_votes(const Table& table);

/// Reads a table with a row per stimulus and a column per observer, or its transpose.
VoteTable read_wide_votes(const Table& table);

/// The first cell that holds this vote, to start a message with.
std::string format_vote_location(const Table& original_table, const VoteTable& votes, double score);

/// Returns the distinct indices in order of first appearance.
std::vector<std::uint32_t> list_distinct_indices(const std::vector<std::uint32_t>& indices, std::size_t index_count);

/// As Table::parse_responses, and refuses what is too large for sums of fourth powers.
std::vector<double> read_measurements(const Table& table, const Column& column);

}  // namespace meshjury::tables
