#include "core/text_table.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <unordered_map>

#include "core/shortest_number.h"
#include "core/text.h"

namespace meshjury {
namespace {

std::string quote_csv_text(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) result.append(c == '"' ? 2 : 1, c);
  return result + '"';
}

// Returns whether a spreadsheet would evaluate `text`. A signed number, such as the level "-3", is not a formula.
bool is_formula(std::string_view text) {
  const std::size_t first_index = text.find_first_not_of(' ');
  return first_index != std::string_view::npos && std::string_view("=+-@\t\r").contains(text[first_index]) &&
         !parse_number(text);
}

// Excel evaluates a field even inside quotes. ="007" is the form that it shows unchanged; where the text is too long
// for such a literal or has a line break, an apostrophe at least keeps it from being evaluated.
std::string escape_for_excel(const std::string& text) {
  if (text.empty() || !std::string_view("=+-@\t\r .,0123456789").contains(text.front())) {
    return text;
  }
  const bool fits_literal = text.size() <= 255 && text.find_first_of("\r\n") == std::string::npos;
  return fits_literal ? '=' + quote_csv_text(text) : '\'' + text;
}

std::string format_csv_field(const Cell& cell, CsvDialect dialect) {
  std::string text = format_cell(cell);
  if (std::holds_alternative<double>(cell)) {
    if (dialect == CsvDialect::excel_german) std::ranges::replace(text, '.', ',');
    return text;
  }
  if (dialect != CsvDialect::plain || is_formula(text)) text = escape_for_excel(text);
  const bool padded = text.starts_with(' ') || text.ends_with(' ');
  const auto is_special = [](char c) {
    return c == ',' || c == ';' || c == '"' || c == '\t' || c == '\r' || c == '\n';
  };
  if (padded || std::ranges::any_of(text, is_special)) return quote_csv_text(text);
  return text;
}

// Uses one number format for the entire column, so that the decimal points align.
std::vector<std::string> format_rounded_column(const TextTable& table, std::size_t column) {
  double max_magnitude = 0;
  bool all_integers = true;
  for (const auto& row : table.rows) {
    if (const auto* number = std::get_if<double>(&row[column]); number && std::isfinite(*number)) {
      max_magnitude = std::max(max_magnitude, std::abs(*number));
      all_integers = all_integers && *number == std::round(*number);
    }
  }
  std::vector<std::string> texts{table.columns[column]};
  for (const auto& row : table.rows) {
    std::string text = format_cell(row[column]);
    if (const auto* number = std::get_if<double>(&row[column]); number && !text.empty() && !all_integers) {
      const bool is_near_zero = *number != 0 && std::abs(*number) < 0.001 && max_magnitude < 1;
      text = is_near_zero || max_magnitude < 0.1 ? std::format("{:.3g}", *number)
                                                 : std::format("{:.{}f}", *number, max_magnitude < 10 ? 3 : 2);
    }
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
    texts.push_back(text.empty() ? "-" : text);
  }
  return texts;
}

}  // namespace

std::string format_cell(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  const auto* number = std::get_if<double>(&cell);
  return number && std::isfinite(*number) ? format_shortest(*number) : std::string();
}

std::size_t find_column_index(const TextTable& table, std::string_view name) {
  return static_cast<std::size_t>(std::ranges::find(table.columns, name) - table.columns.begin());
}

void append_attribute_columns(TextTable& table, std::string_view key_column, const std::string& prefix,
                              const TextTable& attributes) {
  const std::size_t key = find_column_index(table, key_column);
  if (key == table.columns.size()) return;
  std::map<std::string, std::unordered_map<std::string, Cell>> by_name;
  for (const auto& row : attributes.rows) by_name[format_cell(row[0])][format_cell(row[1])] = row[2];
  for (auto& [name, values] : by_name) {
    table.columns.push_back(prefix + name);
    for (auto& row : table.rows) row.push_back(values[format_cell(row[key])]);
  }
}

std::string format_aligned_text(const TextTable& table) {
  std::vector<std::string> lines(table.rows.size() + 1);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const std::vector<std::string> texts = format_rounded_column(table, column);
    const bool numeric =
        std::ranges::any_of(table.rows, [&](const auto& row) { return std::holds_alternative<double>(row[column]); });
    const std::size_t width = std::ranges::max(texts, {}, &std::string::size).size();
    for (std::size_t i = 0; i < texts.size(); ++i) {
      lines[i] += numeric ? std::format("{:>{}}  ", texts[i], width) : std::format("{:<{}}  ", texts[i], width);
    }
  }
  std::string result;
  for (const std::string& line : lines) result += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return result;
}

std::string format_csv(const TextTable& table, CsvDialect dialect) {
  const char separator = dialect == CsvDialect::excel_german ? ';' : ',';
  std::string result = dialect == CsvDialect::plain ? "" : "\xEF\xBB\xBF";
  const auto add_row = [&](const std::vector<Cell>& row) {
    for (const Cell& cell : row) {
      if (&cell != row.data()) result += separator;
      result += format_csv_field(cell, dialect);
    }
    result += dialect == CsvDialect::plain ? "\n" : "\r\n";
  };
  add_row({table.columns.begin(), table.columns.end()});
  for (const auto& row : table.rows) add_row(row);
  return result;
}

}  // namespace meshjury
