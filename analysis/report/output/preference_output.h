#pragma once

// The preferences between factor levels as sentences, terminal text and JSON.

#include <optional>
#include <string>
#include <vector>

#include "analysis/report/output/text_layout.h"
#include "analysis/results/analysis.h"
#include "core/json_fwd.h"

namespace meshjury::report {

struct PreferenceSummary {
  std::string factor;
  std::string headline;              ///< without a final full stop
  std::vector<std::string> details;  ///< whole sentences
};

/// Summarises the main factor: a categorical one if there is any, preferably with a winner. Returns nullopt if all
/// candidates are confounded or there are none.
std::optional<PreferenceSummary> summarize_preferences(const results::Analysis& analysis);

/// Returns `preference` with its levels swapped if necessary, so that `a` is the one that won more often.
results::LevelPreference orient_preference(results::LevelPreference preference);

/// Returns a short phrase for a table cell, such as "significant".
std::string format_preference_verdict(const results::LevelPreference& preference);

/// Returns an empty string if there are no preferences.
std::string format_preferences(const results::Analysis& analysis, const TextOptions& options);

Json serialize_preferences(const results::Analysis& analysis);

}  // namespace meshjury::report
