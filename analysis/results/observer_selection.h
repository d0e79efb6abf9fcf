#pragma once

#include "analysis/results/analysis.h"

namespace meshjury::results {

/// Calls analyze_responses without the rows of the observers whom `options.observers` or an export's column `excluded`
/// excludes, and then compares the requested groups. Throws InputError for an unknown observer or field.
Analysis analyze_included_responses(const tables::Table& table, const Options& options);

}  // namespace meshjury::results
