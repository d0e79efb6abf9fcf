#pragma once

#include <string>
#include <vector>

#include "analysis/tables/table.h"

namespace meshjury::tables {

/// Returns a note for each kind of id that has two spellings differing only in letter case, character width or a final
/// full stop. Each note is also emitted as a warning.
std::vector<std::string> report_near_duplicate_ids(const Table& table);

}  // namespace meshjury::tables
