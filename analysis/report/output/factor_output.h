#pragma once

#include <string>

#include "analysis/report/output/json_text.h"
#include "analysis/report/output/text_layout.h"
#include "analysis/results/analysis.h"

namespace meshjury::report {

/// Returns the headline and the tables of the model, or an empty string without Analysis::factor_effects.
std::string format_factor_effects(const results::Analysis& analysis, const TextOptions& options);

/// Appends `headline`, `mixed_model` and `repeated_measures`. Does nothing without Analysis::factor_effects.
void append_factor_effects(JsonObjectWriter& fields, const results::Analysis& analysis);

}  // namespace meshjury::report
