#pragma once

// Other programs' logs often use a mesh's absolute path as its stimulus id.

#include <string>

#include "analysis/results/analysis.h"
#include "analysis/results/validation.h"

namespace meshjury::report {

/// Returns the deepest directory, with its trailing separator, that contains every stimulus or content id of
/// `analysis` that is an absolute path. Empty if there is no such id.
std::string find_stimulus_directory(const results::Analysis& analysis);

/// These make every id that is an absolute path relative to `directory`, which find_stimulus_directory returned.
void relativize_stimulus_ids(results::Analysis& analysis, const std::string& directory);
void relativize_stimulus_ids(results::Validation& validation, const std::string& directory);

}  // namespace meshjury::report
