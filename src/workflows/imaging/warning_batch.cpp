#include "src/workflows/imaging/warning_batch.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <vector>

#include "core/text.h"

namespace meshjury::imaging {

void WarningBatch::add_warning(const std::string& id, const stimuli::StimulusWarning& warning) {
  auto entry = std::ranges::find(entries_, warning, &Entry::warning);
  if (entry == entries_.end()) entry = entries_.insert(entry, {warning});
  if (entry->ids.empty() || entry->ids.back() != id) entry->ids.push_back(id);
}

void WarningBatch::append_messages(std::vector<std::string>& errors, std::vector<std::string>& warnings) const {
  for (const auto& [warning, ids] : entries_) {
    const auto names = ids | std::views::transform([](const std::string& id) { return std::format("'{}'", id); }) |
                       std::ranges::to<std::vector>();
    const std::string listed =
        warning.severity == stimuli::Severity::harmless ? join_truncated(names, 3) : join_strings(names, ", ");
    std::vector<std::string>& messages = warning.severity == stimuli::Severity::unfair ? errors : warnings;
    messages.push_back(ids.size() == 1 ? warning.format_message(ids.front())
                                       : std::format("each of the stimuli {} {}", listed, warning.description));
  }
}

}  // namespace meshjury::imaging
