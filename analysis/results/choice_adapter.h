#pragma once

// Converts the separate result types of choices, rankings and thresholds into an Analysis.

#include <optional>

#include "analysis/results/analysis.h"

namespace meshjury::results {

/// Returns which of the three kinds `table` holds, if any.
std::optional<AnalysisKind> detect_choice_kind(const tables::Table& table);

void analyze_as_choices(AnalysisKind kind, const tables::Table& table, const Options& options, Analysis& analysis);

}  // namespace meshjury::results
