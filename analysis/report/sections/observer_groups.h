#pragma once

#include <string>

#include "analysis/report/page/page.h"
#include "analysis/results/analysis.h"

namespace meshjury::report {

/// Omits the groups that are too small to publish. The section is empty if no groups were compared.
Section make_observer_group_section(const results::Analysis& analysis);

/// Returns the methods paragraph's sentence on exclusions, or an empty string if there are none.
std::string format_exclusion_sentence(const results::Analysis& analysis);

}  // namespace meshjury::report
