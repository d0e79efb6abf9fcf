#include "analysis/report/privacy/observer_texts.h"

#include <algorithm>
#include <cctype>
#include <functional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "core/text.h"
#include "core/unicode.h"

namespace meshjury::report {
namespace {

// Replaces each occurrence of `id` that is not part of a longer word. Both arguments must be case-folded.
void redact_folded_id(std::string& text, const std::string& id) {
  const auto is_alphanumeric = [&](std::size_t index) {
    return index < text.size() && std::isalnum(static_cast<unsigned char>(text[index])) != 0;
  };
  for (std::size_t index = text.find(id); index != std::string::npos; index = text.find(id, index + 1)) {
    if (!is_alphanumeric(index - 1) && !is_alphanumeric(index + id.size())) text.replace(index, id.size(), "\x01");
  }
}

// A reason that contains an id is returned case-folded, because folding can change the offsets.
std::string redact_observer_ids(const std::string& reason, const std::vector<std::string>& folded_ids) {
  const std::string folded_reason = fold_case(reason);
  std::string text = folded_reason;
  for (const std::string& id : folded_ids) redact_folded_id(text, id);
  return text == folded_reason ? reason : join_strings(split_string(text, '\x01'), "[observer]");
}

}  // namespace

void pseudonymize_exclusions(results::Analysis& analysis, const Pseudonyms& pseudonyms) {
  if (analysis.exclusions.empty()) return;
  std::vector<std::string> folded_ids;
  folded_ids.reserve(pseudonyms.size());
  for (const std::string& id : pseudonyms | std::views::keys) folded_ids.push_back(fold_case(id));
  // The longest comes first, so that "ann" does not split "ann-lee".
  std::ranges::sort(folded_ids, std::greater(), [](const std::string& id) { return id.size(); });
  results::TextByObserver exclusions;
  for (const auto& [id, reason] : analysis.exclusions) {
    exclusions[pseudonyms.at(id)] = redact_observer_ids(reason, folded_ids);
    if (fold_case(analysis.source).contains(fold_case(id))) analysis.source.clear();
  }
  analysis.exclusions = std::move(exclusions);
}

void remove_eyesight_details(results::Analysis& analysis) {
  if (analysis.eyesight_failures.empty()) return;
  analysis.eyesight_failures.clear();
  analysis.notes.emplace_back(
      "At least one observer who was not excluded did not pass an eyesight test. The terminal output has the details "
      "and the remedy.");
}

}  // namespace meshjury::report
