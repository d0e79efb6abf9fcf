#include "analysis/tables/repeated_rows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "analysis/tables/column_names.h"
#include "analysis/tables/numbers.h"
#include "analysis/tables/selection.h"
#include "core/error.h"
#include "core/text.h"

namespace meshjury::tables {
namespace {

using RowGroups = std::vector<std::span<const std::uint32_t>>;

// Sorts `rows` by the key columns with a radix sort, and returns the runs of two or more rows with equal keys.
RowGroups group_rows(const std::vector<const Column*>& key_columns, std::vector<std::uint32_t>& rows) {
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<std::uint32_t> sorted(rows.size());
  for (const Column* column : key_columns) {
    std::vector<std::size_t> offsets(column->texts.size() + 1);
    for (const std::uint32_t code : column->codes) ++offsets[code + 1];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    for (const std::uint32_t row : rows) sorted[offsets[column->codes[row]]++] = row;
    rows.swap(sorted);
  }
  RowGroups groups;
  for (std::size_t begin = 0, end = 1; begin < rows.size(); begin = end++) {
    const auto is_equal = [&](const Column* column) { return column->codes[rows[begin]] == column->codes[rows[end]]; };
    while (end < rows.size() && std::ranges::all_of(key_columns, is_equal)) ++end;
    if (end - begin > 1) groups.push_back(std::span(rows).subspan(begin, end - begin));
  }
  return groups;
}

// True if the column has few values, which occur equally often within most groups. A response time or a randomly
// drawn side does not.
bool is_crossed_with_groups(const Column& column, const RowGroups& groups) {
  std::size_t crossed_count = 0;
  std::size_t max_group_size = 0;
  std::vector<std::size_t> counts(column.texts.size());
  for (const auto group : groups) {
    max_group_size = std::max(max_group_size, group.size());
    for (const std::uint32_t row : group) ++counts[column.codes[row]];
    const std::size_t first_count = counts[column.codes[group.front()]];
    const auto is_balanced = [&](std::uint32_t row) { return counts[column.codes[row]] == first_count; };
    crossed_count += first_count < group.size() && std::ranges::all_of(group, is_balanced) ? 1 : 0;
    for (const std::uint32_t row : group) counts[column.codes[row]] = 0;
  }
  return 5 * crossed_count >= 4 * groups.size() && column.texts.size() <= 2 * max_group_size;
}

bool is_occasion_name(std::string_view name) {
  return std::ranges::any_of(split_words(name), [](const std::string& word) {
    return matches_alias(word, repetition_names) ||
           matches_alias(word, {"session", "block", "run", "round", "trial", "day"});
  });
}

bool is_time_name(std::string_view name) {
  return std::ranges::any_of(split_words(name), [](const std::string& word) {
    return matches_alias(word, {"time", "timestamp", "rt", "ms", "duration", "latency", "onset"});
  });
}

// True for the integers from 0 or 1 upward, and for dates and times of day.
bool is_counter(const Column& column) {
  const auto is_timestamp = [](const std::string& text) {
    return std::ranges::count_if(text, [](char c) { return c >= '0' && c <= '9'; }) >= 4 &&
           (is_date(text) || text.contains(':') || std::ranges::count(text, '/') == 2 ||
            std::ranges::count(text, '.') == 2);
  };
  return std::ranges::all_of(column.texts, is_timestamp) ||
         std::ranges::all_of(column.texts, [&](const std::string& text) {
           const double value = read_number(text).value_or(-1);
           return value >= 0 && value == std::floor(value) && value <= static_cast<double>(column.texts.size());
         });
}

// True if the votes on a stimulus depend on the column's value, significantly and by 15% of their range or more.
bool affects_scores(const Table& table, const Column& column, const RowGroups& groups, const Column& scores) {
  struct Differences {
    double count = 0, sum = 0, square_sum = 0;
  };
  const std::vector<double> values = table.parse_responses(scores);
  const Column* stimuli = table.find_column(stimulus_names);
  const Column* contents = table.find_column(content_names);
  std::map<std::array<std::uint32_t, 3>, Differences> cells;
  double min = std::numeric_limits<double>::infinity();
  double max = -min;
  for (const auto group : groups) {
    const std::uint32_t base = std::ranges::min(group, {}, [&](std::uint32_t row) { return column.codes[row]; });
    for (const std::uint32_t row : group) {
      min = std::fmin(min, values[row]);
      max = std::fmax(max, values[row]);
      const double difference = values[row] - values[base];
      if (column.codes[row] == column.codes[base] || std::isnan(difference)) continue;
      Differences& cell =
          cells[{stimuli ? stimuli->codes[row] : 0, contents ? contents->codes[row] : 0, column.codes[row]}];
      cell = {cell.count + 1, cell.sum + difference, cell.square_sum + difference * difference};
    }
  }
  double count = 0;
  double between_sum = 0;
  double within_sum = 0;
  for (const auto& [key, cell] : cells) {
    count += cell.count;
    between_sum += cell.sum * cell.sum / cell.count;
    within_sum += cell.square_sum - cell.sum * cell.sum / cell.count;
  }
  const auto cell_count = static_cast<double>(cells.size());
  if (count - cell_count < 4) return false;
  const double noise_variance = within_sum / (count - cell_count);
  const double critical_ratio = 1.5 + 6 * std::sqrt(2 / cell_count + 2 / (count - cell_count));
  return between_sum / cell_count > critical_ratio * noise_variance &&
         (between_sum - cell_count * noise_variance) / count > std::pow(0.15 * (max - min), 2);
}

}  // namespace

void validate_repeated_rows(const Table& table, std::vector<const Column*> key_columns, const Column* scores) {
  constexpr std::size_t max_value_count = 100;
  if (table.is_native()) return;
  key_columns.insert(key_columns.end(), {table.find_column(observer_names), table.find_column(content_names),
                                         table.find_column(repetition_names)});
  std::erase(key_columns, nullptr);
  const std::vector<const Column*> responses = find_response_columns(table);
  std::vector<const Column*> candidates;
  for (const Column& column : table.columns) {
    const std::size_t value_count = column.texts.size();
    if (value_count < 2 || value_count > std::min(max_value_count, table.get_row_count() / 2)) continue;
    if (std::ranges::contains(key_columns, &column) || std::ranges::contains(responses, &column)) continue;
    if (!is_occasion_name(column.name) && !matches_alias(column.name, reference_names)) candidates.push_back(&column);
  }
  if (candidates.empty()) return;
  std::vector<std::uint32_t> rows(table.get_row_count());
  const RowGroups groups = group_rows(key_columns, rows);
  if (groups.size() < 2) return;
  for (const Column* column : candidates) {
    if (!is_crossed_with_groups(*column, groups)) continue;
    const bool names_question = make_column_key(column->name).contains("question");
    if ((is_counter(*column) || is_time_name(column->name)) && !names_question &&
        !(scores && affects_scores(table, *column, groups, *scores)))
      continue;
    const std::string argument = format_column_argument(table, *column);
    throw InputError(
        "{}: this column tells apart an observer's rows on one stimulus ({}), so they may not be repetitions. Pass {} "
        "{}={} to analyse one value, or {} {} to pool them as repetitions.",
        table.format_cell_location(*column, groups.front().back()), join_truncated(column->texts, 5),
        table.get_setting_name(where_setting), argument, quote_argument(column->texts.front()),
        table.get_setting_name(ignore_setting), argument);
  }
}

}  // namespace meshjury::tables
