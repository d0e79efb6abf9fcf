#include "analysis/tables/table.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>
#include <optional>
#include <ranges>
#include <vector>

#include "analysis/tables/column_names.h"
#include "analysis/tables/numbers.h"
#include "core/error.h"
#include "core/text.h"

namespace meshjury::tables {
namespace {

bool has_decimal_mark(const Column& column, char mark) {
  return std::ranges::any_of(column.texts, [&](const std::string& text) {
    return text.contains(mark) && !may_be_thousands_separator(text, mark) && !is_thousands_separator(text, mark) &&
           read_number(text);
  });
}

// Returns the mark that `column` uses only as a thousands separator, or 0.
char detect_thousands_separator(const Column& column) {
  for (const char mark : {',', '.'}) {
    const auto has_digit_groups = [&](const std::string& text) { return is_thousands_separator(text, mark); };
    if (std::ranges::any_of(column.texts, has_digit_groups) && !has_decimal_mark(column, mark)) return mark;
  }
  return 0;
}

std::size_t find_first_row_with_code(const Column& column, std::size_t code) {
  return std::ranges::find(column.codes, code) - column.codes.begin();
}

std::string format_column_letters(std::size_t index) {
  const std::string last(1, static_cast<char>('A' + index % 26));
  return index < 26 ? last : format_column_letters(index / 26 - 1) + last;
}

template <typename Value>
std::vector<Value> expand_to_rows(const Column& column, const std::vector<Value>& per_text) {
  std::vector<Value> values(column.codes.size());
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = per_text[column.codes[row]];
  return values;
}

}  // namespace

std::optional<double> Column::get_number(std::size_t code) const {
  if (numbers.empty()) return read_number(texts[code]);
  return std::isnan(numbers[code]) ? std::nullopt : std::optional(numbers[code]);
}

const Column* Table::find_column(ColumnAliases names) const {
  const std::vector<std::string> keys =
      columns | std::views::transform([](const Column& column) { return make_column_key(column.name); }) |
      std::ranges::to<std::vector>();
  for (const std::string_view name : names) {
    const auto match = std::ranges::find(keys, make_column_key(name));
    if (match == keys.end()) continue;
    if (std::find(match + 1, keys.end(), *match) != keys.end()) {
      throw InputError("{}: two columns are called '{}'. Rename or remove one.", source, name);
    }
    return &columns[match - keys.begin()];
  }
  return nullptr;
}

const Column& Table::require_column(ColumnAliases names) const {
  if (const Column* column = find_column(names)) return *column;
  const std::vector<std::string> present =
      columns | std::views::transform([](const Column& column) { return std::format("'{:.40}'", column.name); }) |
      std::ranges::to<std::vector>();
  throw InputError("{}: no column is called '{}'. The header has {}.", source, *names.begin(),
                   join_truncated(present, 12));
}

void Table::require_no_blank_cells(const Column& column) const {
  const auto blank = std::ranges::find(column.texts, "");
  if (blank == column.texts.end()) return;
  throw InputError("{}: the cell is blank",
                   format_cell_location(column, find_first_row_with_code(column, blank - column.texts.begin())));
}

const Column& Table::require_id_column(ColumnAliases names) const {
  const Column& column = require_column(names);
  require_no_blank_cells(column);
  return column;
}

std::vector<double> Table::parse_numbers(const Column& column) const {
  if (!column.numbers.empty()) return expand_to_rows(column, column.numbers);
  const bool commas = has_decimal_mark(column, ',');
  const bool points = has_decimal_mark(column, '.');
  const auto table_has_decimal_mark = [&](char mark) {
    return std::ranges::any_of(columns, [&](const Column& other) { return has_decimal_mark(other, mark); });
  };
  // If the column leaves 1,234 and 1.234 ambiguous, the other columns and the separator determine the decimal mark.
  const bool is_undetermined = !commas && !points && std::ranges::any_of(column.texts, [](const std::string& text) {
    return may_be_thousands_separator(text, ',') || may_be_thousands_separator(text, '.');
  });
  const bool table_has_points = is_undetermined && table_has_decimal_mark('.');
  const bool comma_is_decimal =
      commas || (is_undetermined && (separator == ';' || (!table_has_points && table_has_decimal_mark(','))));
  const bool point_is_decimal = points || table_has_points || !comma_is_decimal;
  const char grouping = detect_thousands_separator(column);
  std::vector<double> values;
  for (std::string text : column.texts) {
    const auto format_location = [&] {
      return format_cell_location(column, find_first_row_with_code(column, values.size()));
    };
    if (grouping != 0 && may_be_thousands_separator(text, grouping)) std::erase(text, grouping);
    const std::optional<double> number = read_number(text);
    if (is_date(text)) {
      throw InputError(
          "{}: '{:.60}' is a date, not a number. A spreadsheet converts input such as 3.5 to a date; format the cell "
          "as a number and enter it again.",
          format_location(), text);
    }
    if (!number && !is_missing(text)) throw InputError("{}: '{:.60}' is not a number", format_location(), text);
    const bool ambiguous = (!point_is_decimal && may_be_thousands_separator(text, '.')) ||
                           (!comma_is_decimal && may_be_thousands_separator(text, ','));
    if (number && ambiguous) {
      throw InputError(
          "{}: '{}' may have three decimals or be over a thousand. Write the column's numbers with no thousands "
          "separator, or with a fourth decimal.",
          format_location(), text);
    }
    values.push_back(number.value_or(std::numeric_limits<double>::quiet_NaN()));
  }
  return expand_to_rows(column, values);
}

std::vector<double> Table::parse_responses(const Column& column) const {
  std::vector<double> values = parse_numbers(column);
  for (const double code : missing_codes) std::ranges::replace(values, code, std::numeric_limits<double>::quiet_NaN());
  return values;
}

bool Table::is_confirmed(std::string_view name) const {
  return std::ranges::any_of(confirmed_names, [&](const std::string& other) { return matches_alias(name, {other}); });
}

double compute_numeric_fraction(const Column& column) {
  std::vector<std::size_t> counts(column.texts.size());
  for (const std::uint32_t code : column.codes) ++counts[code];
  double numeric_count = 0;
  double non_missing_count = 0;
  double date_count = 0;
  for (std::size_t code = 0; code < counts.size(); ++code) {
    if (!is_missing(column.texts[code])) non_missing_count += counts[code];
    if (column.get_number(code)) numeric_count += counts[code];
    if (is_date(column.texts[code])) date_count += counts[code];
  }
  // Dates among numbers are numbers that a spreadsheet converted. Parsing the column then reports them.
  if (numeric_count > 0 && date_count > 0 && 2 * (numeric_count + date_count) >= non_missing_count)
    return std::max(0.5, numeric_count / non_missing_count);
  return non_missing_count > 0 ? numeric_count / non_missing_count : std::numeric_limits<double>::quiet_NaN();
}

bool Table::is_numeric(const Column& column) const { return compute_numeric_fraction(column) == 1; }

std::vector<bool> Table::parse_flags(const Column& column) const {
  std::vector<bool> values;
  for (std::size_t code = 0; code < column.texts.size(); ++code) {
    const std::string& text = column.texts[code];
    const std::optional<double> number = column.get_number(code);
    const bool yes = number == 1.0 || matches_alias(text, {"true", "t", "yes", "y", "x", "wahr", "ja", "vrai", "oui"});
    const bool no = number == 0.0 || matches_alias(text, {"false", "f", "no", "n", "falsch", "nein", "faux", "non"});
    if (!yes && !no && !is_missing(text)) {
      throw InputError("{}: '{:.60}' is not 1 or 0, true or false, yes or no",
                       format_cell_location(column, find_first_row_with_code(column, code)), text);
    }
    values.push_back(yes);
  }
  return expand_to_rows(column, values);
}

std::string Table::format_cell_location(const Column& column, std::size_t row) const {
  std::size_t index = &column - columns.data();
  const SourceFile* file = files.empty() ? nullptr : &files[file_indices[row]];
  if (file) {
    const auto found = std::ranges::find(file->header, make_column_key(column.name), make_column_key);
    if (found != file->header.end()) index = found - file->header.begin();
  }
  return std::format("{}:{}, column {} ('{:.40}')", file ? file->name : source, lines[row],
                     format_column_letters(index), column.name);
}

}  // namespace meshjury::tables
