#pragma once

#include "analysis/results/analysis.h"
#include "core/pseudonyms.h"

namespace meshjury::report {

/// Replaces the excluded observers' ids by pseudonyms, and every id within a reason by "[observer]".
void pseudonymize_exclusions(results::Analysis& analysis, const Pseudonyms& pseudonyms);

/// Replaces the eyesight failures, which are health data, by a note that has no id, answer or count.
void remove_eyesight_details(results::Analysis& analysis);

}  // namespace meshjury::report
