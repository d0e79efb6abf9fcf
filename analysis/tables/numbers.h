#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace meshjury::tables {

/// Parses a cell with a decimal point or comma. Thousands separators are accepted where the cell is unambiguous, as in
/// 1,234.5 and 1 234; a single mark, as in 1,234, is taken as decimal.
std::optional<double> read_number(std::string text);

/// Returns whether `mark` could be either a decimal mark or a thousands separator, as in 1,234.
bool may_be_thousands_separator(std::string_view number, char mark);

/// Returns whether `mark` can only be a thousands separator, as in 1,234.5 or 1,234,567.
bool is_thousands_separator(std::string_view number, char mark);

/// Whether the text starts with an ISO 8601 date, as a workbook's date cells do.
bool is_date(std::string_view text);

/// Returns the number of decimals that the value needs, up to 6.
int count_decimals(double value);

}  // namespace meshjury::tables
