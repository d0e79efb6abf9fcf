#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace meshjury {

/// An empty value, a number or text. Text is never converted to a number, so the id 007 is preserved.
using Cell = std::variant<std::monostate, double, std::string>;

struct TextTable {
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
};

/// Formats a number with the fewest digits that round-trip. An empty cell or NaN gives an empty string.
std::string format_cell(const Cell& cell);

/// Returns the index of the column `name`, or the column count if there is none.
std::size_t find_column_index(const TextTable& table, std::string_view name);

/// Adds a column for each name in `attributes`, whose rows are (name, key, value). Does nothing if `table` has no
/// `key_column`.
void append_attribute_columns(TextTable& table, std::string_view key_column, const std::string& prefix,
                              const TextTable& attributes);

/// Formats `table` for a terminal, with aligned columns and rounded numbers.
std::string format_aligned_text(const TextTable& table);

enum class CsvDialect {
  plain,        ///< RFC 4180, for R and pandas; only text that a spreadsheet would evaluate is guarded
  excel,        ///< with a byte order mark, and text guarded against being taken for a formula, number or date
  excel_german  ///< the same with semicolons and decimal commas
};

std::string format_csv(const TextTable& table, CsvDialect dialect = CsvDialect::plain);

}  // namespace meshjury
