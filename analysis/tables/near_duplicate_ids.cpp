#include "analysis/tables/near_duplicate_ids.h"

#include <algorithm>
#include <format>
#include <unordered_map>

#include "analysis/tables/column_names.h"
#include "core/unicode.h"

namespace meshjury::tables {
namespace {

bool is_canonical_id(const std::string& id) {
  return !id.ends_with('.') &&
         std::ranges::none_of(id, [](unsigned char c) { return c >= 0x80 || (c >= 'A' && c <= 'Z'); });
}

void find_near_duplicate_ids(const Table& table, std::vector<const Column*> columns, std::vector<std::string>& notes) {
  std::erase(columns, nullptr);
  if (std::ranges::all_of(columns,
                          [](const Column* column) { return std::ranges::all_of(column->texts, is_canonical_id); }))
    return;
  std::unordered_map<std::string, const std::string*> seen;
  for (const Column* column : columns) {
    for (const std::string& id : column->texts) {
      std::string key = fold_case(id);
      if (key.ends_with('.')) key.pop_back();
      const std::string& first = *seen.try_emplace(std::move(key), &id).first->second;
      if (first == id) continue;
      notes.push_back(std::format(
          "In the column '{:.40}', '{:.60}' and '{:.60}' differ only in letter case or form, and are taken as two. If "
          "they are one, spell them alike.",
          column->name, first, id));
      return table.context->report_warning(std::format("{}: {}", table.source, notes.back()));
    }
  }
}

}  // namespace

std::vector<std::string> report_near_duplicate_ids(const Table& table) {
  std::vector<std::string> notes;
  find_near_duplicate_ids(table, {table.find_column(observer_names)}, notes);
  find_near_duplicate_ids(table, {table.find_column(content_names)}, notes);
  find_near_duplicate_ids(
      table, {table.find_column(stimulus_names), table.find_column(a_names), table.find_column(b_names)}, notes);
  for (const Column& column : table.columns) {
    if (is_declared_factor(column)) find_near_duplicate_ids(table, {&column}, notes);
  }
  return notes;
}

}  // namespace meshjury::tables
