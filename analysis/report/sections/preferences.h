#pragma once

#include <optional>

#include "analysis/report/sections/results_page.h"

namespace meshjury::report {

/// Returns nullopt unless choices or rankings compare the levels of a factor with all other factors equal.
std::optional<Finding> make_preference_finding(const results::Analysis& analysis);

/// Returns an empty section if `analysis` has no preferences.
Section make_preference_section(const results::Analysis& analysis);

}  // namespace meshjury::report
