#pragma once

#include "analysis/tables/table.h"

namespace meshjury::results {

/// Throws InputError if a table of choices lacks the columns a and b, or if further columns for the two sides, such
/// as level_A and level_B, vary within one stimulus.
void validate_pair_columns(const tables::Table& table);

}  // namespace meshjury::results
