#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "experiment/protocol/generation/directory_scan.h"
#include "experiment/protocol/generation/name_factors.h"

namespace meshjury::experiment {

/// An entry under "contents" in a protocol. Without an id, its reference is a pattern.
struct ContentSpec {
  std::string id;
  std::string reference;
  std::vector<StimulusSpec> stimuli;
};

/// Returns the fewest entries that match exactly the files of `contents` in `directory`, with the correct factors.
/// `pattern` is the user's pattern for the versions, or empty.
std::vector<ContentSpec> build_content_specs(const std::filesystem::path& directory,
                                             const std::vector<FoundContent>& contents, const std::string& pattern);

}  // namespace meshjury::experiment
