#include "experiment/model/protocol.h"

#include <algorithm>
#include <ranges>
#include <stdexcept>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "core/unicode.h"

namespace meshjury::experiment {

const std::string& Protocol::get_word(std::string_view key) const {
  const auto found = words.find(key);
  if (found == words.end()) throw std::logic_error("words.schema.json lacks " + std::string(key));
  return found->second;
}

std::size_t Protocol::get_stimulus_index(std::string_view id) const {
  for (std::size_t i = 0; i < stimuli.size(); ++i) {
    if (stimuli[i].id == id) return i;
  }
  const std::vector<std::string> ids = stimuli | std::views::transform(&Stimulus::id) | std::ranges::to<std::vector>();
  // macOS stores accents in file names in a different Unicode normalization form than keyboards produce.
  const std::string folded = fold_case(id);
  if (std::ranges::count(ids, folded, fold_case) == 1) return std::ranges::find(ids, folded, fold_case) - ids.begin();
  throw InputError("{} has no stimulus '{}'.{} It has: {}", file.filename().string(), id, format_suggestion(id, ids),
                   join_truncated(ids));
}

}  // namespace meshjury::experiment
