#pragma once

#include <string>

#include "analysis/report/output/text_layout.h"
#include "analysis/results/analysis.h"

namespace meshjury::report {

/// Returns the tables specific to choices, rankings or thresholds, or an empty string for other responses.
std::string format_choice_tables(const results::Analysis& analysis, const TextOptions& options);

}  // namespace meshjury::report
