#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analysis/metrics/metric.h"
#include "stimuli/viewing/difference.h"

namespace meshjury::measuring {

/// The scores against one reference, stored as lines appended to one file, because a file per score would exhaust a
/// cluster's inodes. Each line has a checksum, so a damaged, full or read-only cache only costs time. Safe to use from
/// any thread or process.
class ScoreCache {
 public:
  explicit ScoreCache(std::string_view reference_hash);

  /// Looks up `key` among the scores that the file held when it was opened. Maps are not cached.
  [[nodiscard]] std::optional<metrics::Score> find_score(std::string_view key) const;

  void add_score(std::string_view key, const metrics::Score& score);

  [[nodiscard]] std::optional<std::vector<stimuli::Difference>> find_differences(std::string_view key) const;

  void add_differences(std::string_view key, const std::vector<stimuli::Difference>& differences);

  /// Writes what has been added.
  void save_scores();

 private:
  std::filesystem::path file_;
  std::unordered_map<std::string, std::string> entries_;
  std::mutex mutex_;
  std::string unsaved_;
};

}  // namespace meshjury::measuring
