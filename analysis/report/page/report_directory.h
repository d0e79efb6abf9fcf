#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "analysis/report/page/page.h"

namespace meshjury::report {

/// Replaces an earlier report in `directory` with `files`. A manifest of hashes identifies the files that a report
/// wrote and that are unmodified; only those are replaced or removed. Throws InputError before writing anything if any
/// other file, or one of `inputs`, would be overwritten. Returns the earlier report's files that are kept because they
/// were edited.
std::vector<std::string> write_report_directory(const std::filesystem::path& directory,
                                                const std::vector<OutputFile>& files,
                                                std::span<const std::filesystem::path> inputs);

}  // namespace meshjury::report
