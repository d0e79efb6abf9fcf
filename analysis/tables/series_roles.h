#pragma once

#include <optional>

#include "analysis/tables/table.h"
#include "analysis/tables/vote_table.h"

namespace meshjury::tables {

/// Checks that each observer and stimulus of `input` holds votes. Returns the table without those that certainly do
/// not, or nothing if all do. Throws InputError, naming the options that decide it, if a role is uncertain.
std::optional<Table> remove_non_vote_series(const Table& table, const VoteTable& input);

}  // namespace meshjury::tables
