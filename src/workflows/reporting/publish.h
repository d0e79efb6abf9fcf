#pragma once

// Functions shared by the report on responses and the comparison of factors.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "analysis/metrics/metric.h"
#include "analysis/report/page/page.h"
#include "core/context.h"
#include "experiment/storage/database.h"

namespace meshjury::reporting {

report::Origin get_response_origin(const experiment::Database& database);

/// Returns a title such as "DAME (after Váša and Rus)", without a comma so that it can be used in a list.
std::string format_metric_title(const metrics::Metric& metric);

/// Returns the unit of a metric's values after normalization across contents. It may be empty.
std::string get_normalized_unit(const metrics::Metric& metric);

/// Returns the directory of each of `files`, as given and as an absolute path.
std::vector<std::filesystem::path> list_directories(std::span<const std::filesystem::path> files);

/// Writes the page's files, and reports their path to `context`. `warnings` go on the page and to `context`.
/// Paths in the page's notes are made relative to the directories of `inputs`.
void publish_report(report::Page page, const std::vector<std::string>& warnings, const std::filesystem::path& directory,
                    const std::vector<std::filesystem::path>& inputs, const Context& context);

}  // namespace meshjury::reporting
