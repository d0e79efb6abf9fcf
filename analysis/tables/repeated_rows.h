#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/tables/table.h"

namespace meshjury::tables {

/// Rows that agree in observer, content, repetition and `key_columns` are pooled as repetitions. Throws InputError if
/// another column tells them apart systematically, as a question or a viewing condition does. Trial numbers, times
/// and counters of sessions pass. `scores` is null, or the column of votes.
void validate_repeated_rows(const Table& table, std::vector<const Column*> key_columns, const Column* scores);

}  // namespace meshjury::tables
