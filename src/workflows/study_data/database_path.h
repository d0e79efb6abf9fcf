#pragma once

#include <filesystem>

#include "core/files.h"
#include "experiment/storage/database.h"

namespace meshjury::study_data {

/// Returns `file`, or its default database if it is a protocol.
inline std::filesystem::path resolve_database_path(const std::filesystem::path& file) {
  return get_lowercase_extension(file) == ".json" ? get_default_database_path(file, experiment::StudyKind::people)
                                                  : file;
}

}  // namespace meshjury::study_data
