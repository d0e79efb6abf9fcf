#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace meshjury::experiment {

/// Stores the exclusion of `id`, or revokes it if `reason` is unset. The responses are not changed.
void store_exclusion(const std::filesystem::path& file, const std::string& id,
                     const std::optional<std::string>& reason);

}  // namespace meshjury::experiment
