#pragma once

// Edits that select, rename and combine the rows and columns of a table.

#include <string>
#include <string_view>
#include <vector>

#include "analysis/tables/table.h"

namespace meshjury::tables {

/// Returns the column's name as an option takes it, quoted for a shell; "#3" if the name is empty or has a comma.
std::string format_column_argument(const Table& table, const Column& column);
std::string quote_argument(std::string_view text);

/// Replaces each text by `texts[code]` and merges the codes of texts that become equal. In a column with `numbers`,
/// each text must stay as it is or become blank.
void replace_texts(Column& column, const std::vector<std::string>& texts);

/// Keeps the rows whose flag is true, with their line numbers.
void filter_rows(Table& table, const std::vector<bool>& is_kept);

/// Erases the name and the cells. The column keeps its index, so messages still give the file's column letters.
void clear_column(Column& column);

/// Removes the rows that have `id` in `column`. Returns false if there is none.
bool remove_rows(Table& table, const Column& column, std::string_view id);

/// Applies `options.columns`, `row_filters` and `missing_codes`, and stores `confirmed_names`.
void apply_read_options(Table& table, const ReadOptions& options);

/// Removes the column, or else the observer or stimulus, of each name. Throws InputError if a name matches nothing.
void remove_ignored(Table& table, const std::vector<std::string>& names);

/// Returns, for each row of a log, whether it has a stimulus or a response. Empty if all rows do.
std::vector<bool> find_trial_rows(const Table& table);

}  // namespace meshjury::tables
