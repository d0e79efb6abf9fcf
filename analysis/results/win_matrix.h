#pragma once

#include <vector>

#include "analysis/results/choices.h"
#include "analysis/tables/table.h"

namespace meshjury::results {

/// Returns the column that names the rows if the header has the same names, as in a matrix of wins; otherwise null.
const tables::Column* find_matrix_row_names(const tables::Table& table);

/// Expands the counts into trials without sides. A cell counts the wins of its row over its column.
std::vector<Choice> read_win_matrix(const tables::Table& table, const tables::Column& row_names);

/// Appends `count` copies of `choice`. Throws InputError, naming the cell, if the count is invalid or over the limit.
void append_counted_choices(const Choice& choice, double count, const tables::Table& table,
                            const tables::Column& column, std::size_t row, std::vector<Choice>& choices);

}  // namespace meshjury::results
