#include "src/workflows/measuring/score_cache.h"

#include <format>
#include <fstream>
#include <utility>

#include "core/cache.h"
#include "core/files.h"
#include "core/hash.h"
#include "core/text.h"

namespace meshjury::measuring {
namespace {

// A line holds a checksum of the rest of the line, the hash of a key, and either a number or the reason why there is
// none.
constexpr std::size_t checksum_digits = 8;
constexpr std::size_t key_digits = 32;

std::string prepend_checksum(std::string_view entry) {
  return hash_bytes(entry).substr(0, checksum_digits).append(entry);
}

}  // namespace

ScoreCache::ScoreCache(std::string_view reference_hash) : file_(get_cache_path("metrics", reference_hash)) {
  std::ifstream file(file_, std::ios::binary);
  for (std::string line; std::getline(file, line);) {
    if (line.size() <= checksum_digits + key_digits || line != prepend_checksum(line.substr(checksum_digits))) continue;
    entries_.try_emplace(line.substr(checksum_digits, key_digits), line.substr(checksum_digits + key_digits + 1));
  }
}

std::optional<metrics::Score> ScoreCache::find_score(std::string_view key) const {
  const auto found = entries_.find(hash_bytes(key));
  if (found == entries_.end()) return std::nullopt;
  const std::optional<double> value = parse_number(found->second);
  return metrics::Score{value, value ? "" : found->second};
}

void ScoreCache::add_score(std::string_view key, const metrics::Score& score) {
  if (find_score(key)) return;
  const std::string text = score.value ? std::format("{}", *score.value) : score.not_applicable;
  const std::scoped_lock lock(mutex_);
  unsaved_ += '\n' + prepend_checksum(hash_bytes(key) + ' ' + text);  // the previous line may be truncated
}

// In place of a reason, each difference is a tab, the digit of its kind and its description.
std::optional<std::vector<stimuli::Difference>> ScoreCache::find_differences(std::string_view key) const {
  const std::optional<metrics::Score> entry = find_score(key);
  if (!entry) return std::nullopt;
  std::vector<stimuli::Difference> differences;
  for (const std::string& field : split_string(entry->not_applicable, '\t')) {
    if (!field.empty()) differences.push_back({static_cast<stimuli::DifferenceKind>(field[0] - '0'), field.substr(1)});
  }
  return differences;
}

void ScoreCache::add_differences(std::string_view key, const std::vector<stimuli::Difference>& differences) {
  metrics::Score entry;
  for (const auto& [kind, description] : differences) {
    entry.not_applicable += std::format("\t{}{}", std::to_underlying(kind), description);
  }
  add_score(key, entry);
}

void ScoreCache::save_scores() {
  const std::scoped_lock lock(mutex_);
  if (unsaved_.empty()) return;
  std::error_code ignored_error;
  fs::create_directories(file_.parent_path(), ignored_error);
  std::ofstream(file_, std::ios::binary | std::ios::app) << unsaved_;
  unsaved_.clear();
}

}  // namespace meshjury::measuring
