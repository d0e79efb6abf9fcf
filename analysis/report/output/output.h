#pragma once

#include <string>
#include <vector>

#include "analysis/report/output/text_layout.h"
#include "analysis/results/analysis.h"
#include "analysis/results/validation.h"
#include "core/text_table.h"

namespace meshjury::results {
struct RateQuality;
}

namespace meshjury::report {

/// Returns Analysis::notes followed by the formatted Analysis::observer_notes.
std::vector<std::string> format_notes(const results::Analysis& analysis);

std::string format_as_text(const results::Analysis& analysis, const TextOptions& options);

/// Returns one JSON object, with a line for each stimulus and observer. docs/statistics.md lists the keys.
std::string format_as_json(const results::Analysis& analysis, const results::Validation* validation = nullptr,
                           const results::RateQuality* rate_quality = nullptr);

/// One row per stimulus, with all that `correlate` reads: stimulus, content, is_reference, factor_NAME, n, score, sd,
/// ci95_low, ci95_high, model, higher_is_better, simulated and, if a design is disconnected, part.
TextTable make_scores_table(const results::Analysis& analysis);

/// Returns text such as "1 to 5, higher is better".
std::string format_range_and_direction(const results::ScoreDescription& score);

}  // namespace meshjury::report
