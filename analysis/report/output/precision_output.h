#pragma once

#include <string>

#include "analysis/results/precision.h"
#include "core/json_fwd.h"

namespace meshjury::report {

Json convert_to_json(const results::Precision& precision);

/// Returns one or two sentences and a line break.
std::string format_as_text(const results::Precision& precision);

}  // namespace meshjury::report
