#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <unordered_map>
#include <utility>
#include <variant>

#include "analysis/tables/table.h"
#include "analysis/tables/table_builder.h"
#include "core/context.h"

namespace meshjury::tables {
namespace {

Column convert_numeric_column(const TextTable& table, std::size_t index) {
  Column column{.name = table.columns[index]};
  std::unordered_map<std::optional<double>, std::uint32_t> code_by_number;
  for (const auto& row : table.rows) {
    const double* cell = std::get_if<double>(&row[index]);
    const std::optional<double> number = cell && std::isfinite(*cell) ? std::optional(*cell) : std::nullopt;
    const auto [entry, is_new] = code_by_number.try_emplace(number, code_by_number.size());
    if (is_new) {
      column.texts.push_back(format_cell(row[index]));
      column.numbers.push_back(number.value_or(std::numeric_limits<double>::quiet_NaN()));
    }
    column.codes.push_back(entry->second);
  }
  return column;
}

Column convert_text_column(const TextTable& table, std::size_t index) {
  ColumnBuilder builder(table.columns[index]);
  for (const auto& row : table.rows) builder.add_cell(format_cell(row[index]));
  return std::move(builder.get_column());
}

}  // namespace

Table convert_to_table(const TextTable& table, const std::string& source, const Context& context) {
  Table result{.source = source, .context = &context};
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const bool has_text =
        std::ranges::any_of(table.rows, [&](const auto& row) { return std::holds_alternative<std::string>(row[i]); });
    result.columns.push_back(has_text ? convert_text_column(table, i) : convert_numeric_column(table, i));
  }
  for (std::size_t row = 0; row < table.rows.size(); ++row) result.lines.push_back(row + 2);
  return result;
}

}  // namespace meshjury::tables
