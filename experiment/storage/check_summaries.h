#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "experiment/storage/database.h"

namespace meshjury::experiment {

/// How one observer answered the check trials.
struct CheckSummary {
  std::string observer;
  std::size_t reference_check_count = 0;
  std::optional<double> mean_reference_score;
  std::size_t repeat_count = 0;
  std::optional<double> mean_repeat_change;  ///< absolute, from the answer in the scored trial
};

/// One answered check trial. A value is a stimulus's vote, its rank, or 1 if it was chosen and 0 if not.
struct CheckAnswer {
  std::string observer;
  bool is_reference_check = false;  ///< otherwise it repeats a scored trial
  std::vector<double> values;
  std::vector<double> scored_values;  ///< for a repeat, the same observer's scored answers, parallel to `values`
};

/// Omits check trials that timed out, and repeats whose scored trial has no answer.
std::vector<CheckAnswer> query_check_answers(const Database& database, const Method& method);

bool has_check_trials(const Database& database);

/// Returns a summary for each observer who answered a check trial in time.
std::vector<CheckSummary> summarize_check_trials(const Database& database, const Method& method);

}  // namespace meshjury::experiment
