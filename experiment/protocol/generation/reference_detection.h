#pragma once

#include <string>
#include <vector>

#include "experiment/protocol/generation/directory_scan.h"

namespace meshjury::experiment {

/// Returns candidate sets of references among `files`, most likely first: files whose name or directory contains
/// "reference", "original" or similar, and files whose path contains no other file's name. Versions are left empty. A
/// lone reference.obj gets the id `directory_name`.
std::vector<std::vector<FoundContent>> guess_references(const std::vector<std::string>& files,
                                                        const std::string& directory_name);

/// Returns whether the names form a grid, as cat_8, cat_10, dog_8 and dog_10 do.
bool is_version_grid(const std::vector<FoundContent>& references);

}  // namespace meshjury::experiment
