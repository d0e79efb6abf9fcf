#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "analysis/tables/table.h"

namespace meshjury::tables {

struct StimulusLabel {
  std::string id;
  std::string content;
  bool is_reference = false;
  std::vector<std::string> levels;  ///< one for each factor
};

/// The stimuli, factors and observers of a table.
struct Labels {
  std::vector<StimulusLabel> stimuli;
  std::vector<std::string> factors;
  std::vector<std::string> observers;
  std::vector<std::string> notes;  ///< remarks on the table, which are shown with the results
};

/// Fills in the stimuli and factors of `labels`, and returns each row's stimulus index. The same id in two contents is
/// two stimuli. Columns named factor_NAME are the factors; without those, any column outside `reserved_columns` that
/// groups the stimuli is one.
std::vector<std::uint32_t> label_stimuli(const Table& table, const Column& ids,
                                         std::span<const Column* const> reserved_columns, Labels& labels);

/// Fills in `labels.observers` in natural order, and returns each row's observer index.
std::vector<std::uint32_t> label_observers(const Table& table, const Column& ids, Labels& labels);

/// Returns a factor's level, with a decimal point if it is a number, or an empty string if the factor does not apply.
std::string read_level(const Table& table, const Column& column, std::size_t row);

/// Returns each row's repetition index, or all zeros if the table has no repetition column.
std::vector<std::uint32_t> read_repetitions(const Table& table);

}  // namespace meshjury::tables
