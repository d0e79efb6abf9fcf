#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace meshjury::experiment {

struct ForgetResult {
  std::size_t response_count = 0;
  std::vector<std::string> same_id_observers;  ///< other observers who had the same id before a merge; they are kept
};

/// Deletes all data of observer `id` from `file` except a random uid, which later merges use to exclude the observer.
/// Throws InputError if `id` is unknown or a session is running.
ForgetResult forget_observer(const std::filesystem::path& file, const std::string& id);

}  // namespace meshjury::experiment
