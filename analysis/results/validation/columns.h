#pragma once

#include <string>
#include <vector>

#include "analysis/tables/table.h"

namespace meshjury::results {

inline const tables::ColumnAliases sd_names = {"sd", "std", "std_dev", "stdev", "mos_std"};
inline const tables::ColumnAliases vote_count_names = {"n", "votes", "count"};
inline const tables::ColumnAliases half_width_names = {"ci95", "ci", "mos_ci"};
inline const tables::ColumnAliases standard_error_names = {"se", "standard_error"};

/// What the columns of a table of scores or metrics mean. The pointers are null for columns that it lacks.
struct StimulusColumns {
  const tables::Column* stimulus = nullptr;
  const tables::Column* file = nullptr;
  const tables::Column* content = nullptr;
  std::vector<const tables::Column*> metrics;
  std::vector<const tables::Column*> factors;

  /// First blanks infinite values in `table`, such as a reference's PSNR. `excluded_columns` get no role.
  StimulusColumns(tables::Table& table, const std::vector<const tables::Column*>& excluded_columns);
};

const tables::Column* find_score_column(const tables::Table& table);

/// Returns the columns that could identify the rows: texts that are distinct within each content, or else a row
/// counter.
std::vector<const tables::Column*> find_id_candidates(const tables::Table& table);

/// As Table::parse_responses. Throws InputError for an undeclared code such as -1 or 999 among the values.
std::vector<double> read_column_values(const tables::Table& table, const tables::Column& column);

/// NaN where there is none. A known distance is divided by the reference's box diagonal, if the table has it.
std::vector<double> read_metric_values(const tables::Table& table, const tables::Column& column);

}  // namespace meshjury::results
