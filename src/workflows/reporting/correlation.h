#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/results/validation_input.h"
#include "core/context.h"
#include "src/workflows/reporting/study_report.h"

namespace meshjury::reporting {

struct CorrelationRequest {
  ReportRequest files;               ///< only `input`, `metric_files` and `mesh_directory` are read
  std::vector<std::string> metrics;  ///< if empty, all that are available
  results::ColumnRoles roles;
  results::Options options;
  tables::ReadOptions read_options;
  std::vector<std::string> pan_factors;  ///< the geometry and texture factors of Pan's model; may be empty
  std::optional<bool> common_origin;     ///< if unset, inferred from the scores
  std::uint64_t max_pair_count = results::ValidationInput().max_pair_count;
};

inline constexpr Setting pan_setting{"pan"};

/// Correlates scores, or the analysis of responses, with metrics. Throws InputError if there is no metric.
results::Validation correlate_metrics(CorrelationRequest request, const Context& context);

}  // namespace meshjury::reporting
