#pragma once

#include <vector>

#include "analysis/tables/table.h"

namespace meshjury::tables {

/// Appends the rows of several files, matching columns by role or name. A file of trials without an observer column
/// is one observer, named after the file. Throws InputError for a duplicate table, for tables of different layouts,
/// and for an observer id that judges the same stimulus in two files while `shared_ids` is unspecified.
Table concatenate_tables(std::vector<Table> tables, SharedIds shared_ids);

}  // namespace meshjury::tables
