#pragma once

#include <string>
#include <vector>

#include "analysis/tables/table.h"

namespace meshjury::results {

/// Finds the `candidates` that describe the uncertainty of `score`, and renames them to ci95_low, ci95_high, ci95, sd,
/// variance, se or n. Returns a sentence for each. Throws InputError if a column could be an interval or a metric.
std::vector<std::string> assign_interval_roles(tables::Table& table, const tables::Column& score,
                                               const std::vector<const tables::Column*>& candidates);

}  // namespace meshjury::results
