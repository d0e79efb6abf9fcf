#include <algorithm>
#include <cmath>
#include <format>
#include <limits>
#include <set>

#include "analysis/tables/column_names.h"
#include "analysis/tables/table_builder.h"
#include "analysis/tables/vote_table.h"
#include "core/error.h"
#include "core/text.h"

namespace meshjury::tables {
namespace {

using Columns = std::vector<const Column*>;

std::string format_long_layout_hint(const Table& table) {
  return std::format(
      "A table with one vote a row needs the columns observer, stimulus and score; {} observer=NAME renames one.",
      table.get_setting_name(columns_setting));
}

std::string get_column_stem(const Column& column) { return get_name_stem(column.name); }

struct ValueRange {
  double min_value = std::numeric_limits<double>::infinity();
  double max_value = -std::numeric_limits<double>::infinity();

  void include_column(const Table& table, const Column& column) {
    for (const double value : table.parse_numbers(column)) {
      min_value = std::fmin(min_value, value);
      max_value = std::fmax(max_value, value);
    }
  }
  [[nodiscard]] bool contains_value(double value) const { return value >= min_value && value <= max_value; }
};

// Without a header, the first row's votes would pass for observers' names and be lost.
void require_header(const Table& table, const Columns& columns) {
  std::vector<double> names;
  for (const Column* column : columns) {
    const std::optional<double> number = parse_number(column->name);
    if (!number && !is_missing(column->name)) return;
    if (number) names.push_back(*number);
  }
  if (!names.empty() && std::ranges::adjacent_find(names, std::greater_equal()) == names.end()) return;
  ValueRange votes;
  for (const Column* column : columns) votes.include_column(table, *column);
  if (2 * static_cast<std::size_t>(std::ranges::count_if(names, [&](double n) { return votes.contains_value(n); })) >=
      names.size()) {
    throw InputError("{}: there is no header. Add a first row that names each column.", table.source);
  }
}

// Classifies each column by the majority of its cells, so that one invalid cell cannot turn an observer into a label.
Columns find_vote_columns(const Table& table, const Column& row_names) {
  Columns columns;
  for (const Column& column : table.columns) {
    const bool is_index = column.name.empty() && &column < &row_names;
    const bool is_label = column.is_label || (has_label_name(column) && !table.is_confirmed(column.name));
    if (&column != &row_names && !is_index && !is_label && compute_numeric_fraction(column) >= 0.5) {
      columns.push_back(&column);
    }
  }
  if (columns.empty())
    throw InputError("{}: no column holds votes as numbers. {}", table.source, format_long_layout_hint(table));
  require_header(table, columns);
  std::vector<std::string> stems;
  for (const Column* column : columns) stems.push_back(get_column_stem(*column));
  std::ranges::sort(stems);
  for (const Column& column : table.columns) {
    const bool is_votes = std::ranges::binary_search(columns, &column);
    if (is_votes && column.name.empty()) {
      throw InputError("{}: the column has numbers but no name in the header", table.format_cell_location(column, 0));
    }
    // An observer's column that holds text is an error, not a label column.
    if (!is_votes && &column != &row_names && compute_numeric_fraction(column) < 0.5 &&
        std::ranges::binary_search(stems, get_column_stem(column))) {
      read_measurements(table, column);
    }
  }
  return columns;
}

const Column& find_row_names(const Table& table) {
  if (const Column* named = table.find_column(observer_names)) return *named;
  if (const Column* named = table.find_column(stimulus_names)) return *named;
  const Column* first_text = nullptr;
  for (const Column& column : table.columns) {
    if (!(compute_numeric_fraction(column) < 0.5)) continue;
    if (column.texts.size() == table.get_row_count()) return column;
    if (!first_text && !matches_alias(column.name, content_names)) first_text = &column;
  }
  if (first_text) return *first_text;
  const Column& first = table.columns.front();
  if (first.name.empty() || has_label_name(first)) return first;
  throw InputError("{}: no column names the stimuli. Call it 'stimulus', or name it with {} stimulus=NAME.",
                   table.source, table.get_setting_name(columns_setting));
}

// In a wide table a repeated row is far more often a long table with unknown column names than a repetition.
void require_distinct_rows(const Table& table, const Column& row_names, const std::vector<std::uint32_t>& indices) {
  if (table.find_column(repetition_names)) return;
  std::set<std::pair<std::uint32_t, std::uint32_t>> seen;
  for (std::size_t row = 0; row < indices.size(); ++row) {
    if (!seen.emplace(table.files.empty() ? 0 : table.file_indices[row], indices[row]).second) {
      throw InputError(
          "{}: '{:.60}' already has a row. For repetitions, add a column 'repetition'; {} COLUMN=VALUE selects rows. "
          "{}",
          table.format_cell_location(row_names, row), row_names[row], table.get_setting_name(where_setting),
          format_long_layout_hint(table));
    }
  }
}

// Beside a MOS, the other columns are metrics unless they are numbered like observers or have the MOS as their mean.
bool is_score_table(const Table& table, const Columns& columns) {
  const Column* mos = table.find_column({"mos", "dmos"});
  if (!mos) return false;
  const auto count_stem = [&](const Column* column) -> std::size_t {
    return std::ranges::count(columns, get_column_stem(*column),
                              [](const Column* other) { return get_column_stem(*other); });
  };
  const std::size_t middle_count = count_stem(columns[columns.size() / 2]);
  if (count_stem(columns.back()) > 1 || (middle_count > 1 && 2 * middle_count > columns.size())) return false;
  if (columns.size() < 3 || !table.is_numeric(*mos)) return true;
  const std::vector<double> scores = table.parse_numbers(*mos);
  std::vector<double> deviation_sums(table.get_row_count());
  for (const Column* column : columns) {
    const std::vector<double> votes = table.parse_responses(*column);
    for (std::size_t row = 0; row < table.get_row_count(); ++row) {
      if (!std::isnan(votes[row] - scores[row])) deviation_sums[row] += votes[row] - scores[row];
    }
  }
  return std::ranges::any_of(deviation_sums,
                             [&](double sum) { return std::abs(sum) > 0.051 * static_cast<double>(columns.size()); });
}

void report_layout_assumptions(const Table& table, const Column& row_names, VoteTable& result) {
  if (!matches_alias(row_names.name, observer_names) && !matches_alias(row_names.name, stimulus_names)) {
    result.labels.notes.emplace_back(
        "Each row is taken as a stimulus and each column of numbers as an observer. If the rows are the observers, "
        "call the column of their names 'observer'.");
  }
  std::vector<std::string> others;
  for (const Column& column : table.columns) {
    if (&column == &row_names || column.name.empty() || column.is_label || is_reserved_column_name(column.name))
      continue;
    if (!std::ranges::binary_search(result.vote_columns, &column)) others.push_back(column.name);
  }
  if (!others.empty())
    table.context->report_warning(
        std::format("{}: these columns are not read as votes: {}", table.source, join_truncated(others)));
}

}  // namespace

VoteTable read_wide_votes(const Table& table) {
  const Column& row_names = find_row_names(table);
  const bool rows_are_observers = &row_names == table.find_column(observer_names);
  VoteTable result{.vote_columns = find_vote_columns(table, row_names)};
  if (is_score_table(table, result.vote_columns)) {
    throw InputError(
        "{}: this looks like a table of scores, which is for 'meshjury correlate'. If its other columns are observers, "
        "pass {} with the name of the MOS column.",
        table.source, table.get_setting_name(ignore_setting));
  }

  ColumnBuilder header("");
  Table names{.source = table.source,
              .lines = std::vector<std::uint32_t>(result.vote_columns.size(), 1),
              .context = table.context};
  for (const Column* column : result.vote_columns) header.add_cell(column->name);
  const Column& column_names = names.columns.emplace_back(std::move(header.get_column()));
  Labels& labels = result.labels;
  const auto row_indices = rows_are_observers ? label_observers(table, row_names, labels)
                                              : label_stimuli(table, row_names, result.vote_columns, labels);
  const auto column_indices = rows_are_observers ? label_stimuli(names, column_names, {}, labels)
                                                 : label_observers(names, column_names, labels);
  require_distinct_rows(table, row_names, row_indices);
  (rows_are_observers ? result.observer_ids : result.stimulus_ids) = &row_names;
  result.observer_order =
      list_distinct_indices(rows_are_observers ? row_indices : column_indices, labels.observers.size());
  const std::vector<std::uint32_t> repetitions = read_repetitions(table);
  for (std::size_t i = 0; i < column_indices.size(); ++i) {
    const std::vector<double> scores = read_measurements(table, *result.vote_columns[i]);
    for (std::size_t row = 0; row < table.get_row_count(); ++row) {
      if (std::isnan(scores[row])) continue;
      statistics::Vote vote{row_indices[row], column_indices[i], repetitions[row], scores[row]};
      if (rows_are_observers) std::swap(vote.stimulus, vote.observer);
      result.votes.list.push_back(vote);
    }
  }
  report_layout_assumptions(table, row_names, result);
  return result;
}

}  // namespace meshjury::tables
