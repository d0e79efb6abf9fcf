#include "analysis/tables/labels.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "analysis/tables/column_names.h"
#include "core/error.h"
#include "core/text.h"

namespace meshjury::tables {
namespace {

struct StimulusRows {
  std::vector<std::uint32_t> row_indices;
  std::vector<std::size_t> first_row;

  /// Returns the first row whose value differs from that of its stimulus's first row, or the row count if there is
  /// none.
  template <typename Values>
  [[nodiscard]] std::size_t find_first_inconsistent_row(const Values& values) const {
    std::size_t row = 0;
    while (row < row_indices.size() && values[row] == values[first_row[row_indices[row]]]) ++row;
    return row;
  }
};

StimulusRows find_stimuli(const Column& ids, const Column* content) {
  StimulusRows rows{.row_indices = ids.codes, .first_row = std::vector<std::size_t>(ids.texts.size())};
  for (std::size_t row = ids.codes.size(); row-- > 0;) rows.first_row[ids.codes[row]] = row;
  if (!content || rows.find_first_inconsistent_row(content->codes) == ids.codes.size()) return rows;
  std::unordered_map<std::uint64_t, std::uint32_t> index_by_key;
  rows.first_row.clear();
  for (std::size_t row = 0; row < ids.codes.size(); ++row) {
    const auto [entry, is_new] =
        index_by_key.try_emplace(std::uint64_t{content->codes[row]} << 32 | ids.codes[row], index_by_key.size());
    if (is_new) rows.first_row.push_back(row);
    rows.row_indices[row] = entry->second;
  }
  return rows;
}

// Sorts the items, and changes the indices into them to match.
template <typename Item, typename Less>
void sort_and_reindex(std::vector<Item>& items, std::vector<std::uint32_t>& indices, Less less) {
  std::vector<std::uint32_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) { return less(items[a], items[b]); });
  std::vector<Item> sorted;
  std::vector<std::uint32_t> new_indices(items.size());
  for (const std::uint32_t old : order) {
    new_indices[old] = sorted.size();
    sorted.push_back(std::move(items[old]));
  }
  items = std::move(sorted);
  for (std::uint32_t& index : indices) index = new_indices[index];
}

bool is_treatment_column(const Column& column) {
  return matches_alias(column.name, {"condition", "hrc", "codec", "distortion", "level", "qp", "bits", "bitrate"});
}

// Throws InputError if a stimulus has two levels in `column`, since votes on different stimuli would be averaged.
void require_single_level(const Table& table, const Column& column, const StimulusRows& rows) {
  const std::size_t row = rows.find_first_inconsistent_row(column.codes);
  if (row == table.get_row_count()) return;
  throw InputError(
      "{}: an earlier row gives this stimulus another value. Each version needs an id of its own; {} "
      "stimulus=NAME,stimulus=NAME makes one from several columns.",
      table.format_cell_location(column, row), table.get_setting_name(columns_setting));
}

bool is_probable_factor(const Column& column, const StimulusRows& rows) {
  constexpr std::size_t max_level_count = 50;
  const std::size_t level_count = column.texts.size();
  const std::size_t stimulus_count = rows.first_row.size();
  // In other people's tables, "method" is often the codec or algorithm under test.
  const bool reserved = is_summary_label(column.name) ||
                        (is_reserved_column_name(column.name) && !matches_alias(column.name, {"method"}));
  return !column.name.empty() && !reserved && level_count > 1 && level_count <= max_level_count &&
         (level_count < stimulus_count || is_treatment_column(column)) &&
         rows.find_first_inconsistent_row(column.codes) == column.codes.size();
}

void add_factors(const Table& table, const StimulusRows& rows, std::span<const Column* const> reserved_columns,
                 Labels& labels) {
  constexpr std::size_t max_inferred_factor_count = 12;
  const bool declared = std::ranges::any_of(table.columns, is_declared_factor);
  std::vector<bool> is_reserved(table.columns.size());
  for (const Column* column : reserved_columns) is_reserved[column - table.columns.data()] = true;
  for (const Column& column : table.columns) {
    if (is_reserved[&column - table.columns.data()] ||
        (!declared && labels.factors.size() == max_inferred_factor_count))
      continue;
    if (declared ? is_declared_factor(column) : is_treatment_column(column)) require_single_level(table, column, rows);
    if (declared ? !is_declared_factor(column) : !is_probable_factor(column, rows)) continue;
    labels.factors.push_back(get_factor_name(column));
    for (std::size_t j = 0; j < labels.stimuli.size(); ++j)
      labels.stimuli[j].levels.push_back(read_level(table, column, rows.first_row[j]));
  }
}

void mark_references(const Table& table, const StimulusRows& rows, Labels& labels) {
  const Column* column = table.find_column(reference_names);
  if (!column) {
    for (StimulusLabel& stimulus : labels.stimuli) stimulus.is_reference = stimulus.id == stimulus.content;
    return;
  }
  const std::vector<bool> flags = table.parse_flags(*column);
  if (const std::size_t row = rows.find_first_inconsistent_row(flags); row < table.get_row_count()) {
    throw InputError("{}: the reference flag conflicts with an earlier row of this stimulus",
                     table.format_cell_location(*column, row));
  }
  for (std::size_t j = 0; j < labels.stimuli.size(); ++j) labels.stimuli[j].is_reference = flags[rows.first_row[j]];
}

}  // namespace

std::vector<std::uint32_t> label_stimuli(const Table& table, const Column& ids,
                                         std::span<const Column* const> reserved_columns, Labels& labels) {
  table.require_no_blank_cells(ids);
  const Column* content = table.find_column(content_names);
  if (content == &ids) content = nullptr;
  if (content && content->texts.size() > 1) table.require_no_blank_cells(*content);
  StimulusRows rows = find_stimuli(ids, content);
  labels.stimuli.reserve(rows.first_row.size());
  for (const std::size_t row : rows.first_row) {
    labels.stimuli.push_back({.id = ids[row], .content = content ? (*content)[row] : std::string()});
  }
  mark_references(table, rows, labels);
  std::vector<const Column*> not_factors(reserved_columns.begin(), reserved_columns.end());
  not_factors.push_back(&ids);
  add_factors(table, rows, not_factors, labels);
  // Exported tables are in random trial order, so they are sorted. Other tables keep their order.
  if (table.is_from_database || table.find_column({"simulated"})) {
    sort_and_reindex(labels.stimuli, rows.row_indices, [](const StimulusLabel& a, const StimulusLabel& b) {
      if (a.content != b.content) return is_naturally_less(a.content, b.content);
      return a.is_reference != b.is_reference ? a.is_reference : is_naturally_less(a.id, b.id);
    });
  }
  return std::move(rows.row_indices);
}

std::vector<std::uint32_t> label_observers(const Table& table, const Column& ids, Labels& labels) {
  table.require_no_blank_cells(ids);
  labels.observers = ids.texts;
  std::vector<std::uint32_t> row_indices = ids.codes;
  sort_and_reindex(labels.observers, row_indices, is_naturally_less);
  return row_indices;
}

std::string read_level(const Table& table, const Column& column, std::size_t row) {
  std::string with_point = column[row];
  std::ranges::replace(with_point, ',', '.');
  if (table.separator == ';' && parse_number(with_point)) return with_point;
  return column[row] == "NA" ? "" : column[row];
}

std::vector<std::uint32_t> read_repetitions(const Table& table) {
  const Column* column = table.find_column(repetition_names);
  return column ? column->codes : std::vector<std::uint32_t>(table.get_row_count());
}

}  // namespace meshjury::tables
