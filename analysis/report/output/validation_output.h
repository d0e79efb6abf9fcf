#pragma once

#include <string>

#include "analysis/report/output/text_layout.h"
#include "analysis/results/validation.h"
#include "core/json_fwd.h"

namespace meshjury::report {

Json convert_to_json(const results::Validation& validation);

std::string format_as_text(const results::Validation& validation, const TextOptions& options);

/// Returns the notes and the overall correlations.
std::string format_as_short_text(const results::Validation& validation, const TextOptions& options);

}  // namespace meshjury::report
