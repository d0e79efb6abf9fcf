#pragma once

#include <string>
#include <vector>

#include "analysis/results/analysis.h"
#include "analysis/results/validation.h"
#include "analysis/tables/table.h"

namespace meshjury::results {

/// Returns the scores and factors of `analysis`, without metrics. Throws InputError for thresholds, which score no
/// stimulus.
ValidationInput make_validation_input(const Analysis& analysis);

/// Column roles that the user specifies because the headers do not identify them.
struct ColumnRoles {
  std::string score;
  std::vector<std::string> factors;
  bool requires_ids = false;  ///< true if tables of metrics will be joined to the scores
};

inline constexpr Setting score_setting{"score"};

/// Reads a table of scores. Any numeric column with no other role is a metric. docs/validation.md lists the roles.
ValidationInput read_scores(tables::Table table, const ColumnRoles& roles = {});

/// Joins the rows of all tables to the stimuli by id or file name. Tables may share metrics, as shards do. Distances
/// are divided by a `reference_diagonal` column. Rows that match nothing are named in `input.notes`. Throws InputError
/// if a row fits several stimuli, a stimulus gets two values of one metric, or no row matches at all.
void add_metric_tables(ValidationInput& input, std::vector<tables::Table> metric_tables);

}  // namespace meshjury::results
