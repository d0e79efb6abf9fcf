#include "analysis/results/choices/pair_columns.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <format>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "analysis/results/known_stimuli.h"
#include "analysis/tables/column_names.h"
#include "analysis/tables/labels.h"
#include "analysis/tables/selection.h"
#include "core/error.h"
#include "core/text.h"

namespace meshjury::results {
namespace {

using ColumnPair = std::array<const tables::Column*, 2>;

constexpr std::size_t max_paired_level_count = 50;
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> side_affixes{
    {{"a", "b"}, {"1", "2"}, {"left", "right"}, {"first", "second"}}};

// Returns the columns whose names differ only in a prefix or suffix for the side.
std::vector<ColumnPair> find_column_pairs(const tables::Table& table) {
  std::map<std::string, const tables::Column*> columns;
  for (const tables::Column& column : table.columns) columns[tables::make_column_key(column.name)] = &column;
  std::vector<ColumnPair> pairs;
  for (const tables::Column& column : table.columns) {
    const std::string key = tables::make_column_key(column.name);
    for (const auto& [first, second] : side_affixes) {
      auto other = columns.end();
      if (key.ends_with(first)) other = columns.find(key.substr(0, key.size() - first.size()).append(second));
      if (other == columns.end() && key.starts_with(first))
        other = columns.find(std::string(second) + key.substr(first.size()));
      if (other != columns.end()) pairs.push_back({&column, other->second});
    }
  }
  return pairs;
}

std::string format_pair_roles(const tables::Table& table, const std::vector<ColumnPair>& pairs) {
  std::vector<std::string> roles;
  for (const std::size_t side : {0, 1}) {
    for (const ColumnPair& pair : pairs)
      roles.push_back(std::format("{}={}", "ab"[side], tables::format_column_argument(table, *pair[side])));
  }
  return roles.empty() ? "a=NAME,b=NAME" : join_strings(roles, ",");
}

// Returns "codec" for codec_a and codec_b, or for left_codec and right_codec.
std::string get_paired_factor_name(const ColumnPair& pair) {
  constexpr std::string_view separators = " ._-";
  const std::array names{tables::get_factor_name(*pair[0]), tables::get_factor_name(*pair[1])};
  const std::array keys{convert_to_lowercase(names[0]), convert_to_lowercase(names[1])};
  for (const auto& [first, second] : side_affixes) {
    const bool has_suffix = keys[0].ends_with(first) && keys[1].ends_with(second);
    if (!has_suffix && !(keys[0].starts_with(first) && keys[1].starts_with(second))) continue;
    std::string name = names[0].substr(has_suffix ? 0 : first.size(), names[0].size() - first.size());
    name.erase(0, name.find_first_not_of(separators));
    name.erase(name.find_last_not_of(separators) + 1);
    if (!name.empty()) return name;
  }
  return names[0];
}

// Returns whether each id was combined from several columns, of which `pair` is one.
bool is_id_component(const ColumnPair& pair, const ColumnPair& ids) {
  bool has_value = false;
  for (std::size_t row = 0; row < ids[0]->codes.size(); ++row) {
    for (const std::size_t side : {0, 1}) {
      const std::string& value = (*pair[side])[row];
      const std::string& id = (*ids[side])[row];
      if (value.empty()) continue;
      if (!std::format(" / {} / ", id).contains(std::format(" / {} / ", value))) return false;
      has_value = has_value || value != id;
    }
  }
  return has_value;
}

// Returns the level of each stimulus, or an empty list if one has several. `row_stimuli` indexes the stimuli.
std::vector<std::string> read_paired_levels(const tables::Table& table, const ColumnPair& pair,
                                            const std::vector<std::array<std::size_t, 2>>& row_stimuli,
                                            std::size_t stimulus_count) {
  std::vector<std::string> levels(stimulus_count);
  std::vector<const std::string*> texts(stimulus_count);
  for (std::size_t row = 0; row < row_stimuli.size(); ++row) {
    for (const std::size_t side : {0, 1}) {
      const std::size_t stimulus = row_stimuli[row][side];
      if (texts[stimulus] && *texts[stimulus] == (*pair[side])[row]) continue;
      std::string level = tables::read_level(table, *pair[side], row);
      if (texts[stimulus] && level != levels[stimulus]) return {};
      texts[stimulus] = &(*pair[side])[row];
      levels[stimulus] = std::move(level);
    }
  }
  return levels;
}

}  // namespace

std::vector<KnownStimulus> read_paired_column_factors(const tables::Table& table) {
  const ColumnPair ids = {table.find_column(tables::a_names), table.find_column(tables::b_names)};
  if (!ids[0] || !ids[1] || table.is_native()) return {};
  const tables::Column* contents = table.find_column(tables::content_names);
  std::vector<ColumnPair> candidates = find_column_pairs(table);
  for (const tables::Column& column : table.columns) {
    const ColumnPair pair{&column, &column};
    if (&column != contents && (tables::is_declared_factor(column) || is_id_component(pair, ids)))
      candidates.push_back(pair);
  }
  std::erase_if(candidates, [&](const ColumnPair& pair) {
    return std::ranges::contains(pair, ids[0]) || std::ranges::contains(pair, ids[1]) ||
           pair[0]->texts.size() > max_paired_level_count;
  });
  if (candidates.empty()) return {};

  std::vector<KnownStimulus> known;
  std::map<std::pair<std::uint32_t, std::string_view>, std::size_t> indices;
  std::vector<std::array<std::size_t, 2>> row_stimuli(table.get_row_count());
  for (std::size_t row = 0; row < row_stimuli.size(); ++row) {
    for (const std::size_t side : {0, 1}) {
      const std::string& id = (*ids[side])[row];
      const auto [entry, is_new] = indices.try_emplace({contents ? contents->codes[row] : 0, id}, known.size());
      if (is_new) known.push_back({.id = id, .content = contents ? (*contents)[row] : ""});
      row_stimuli[row][side] = entry->second;
    }
  }
  for (const ColumnPair& pair : candidates) {
    const std::vector<std::string> levels = read_paired_levels(table, pair, row_stimuli, known.size());
    const std::size_t level_count = std::set(levels.begin(), levels.end()).size();
    const bool has_recurring_levels = level_count == 2 || 2 * level_count <= known.size();
    if (level_count < 2 ||
        !(has_recurring_levels || tables::is_declared_factor(*pair[0]) || is_id_component(pair, ids)))
      continue;
    const std::string name = pair[0] == pair[1] ? tables::get_factor_name(*pair[0]) : get_paired_factor_name(pair);
    for (std::size_t i = 0; i < known.size(); ++i) known[i].factors.emplace_back(name, levels[i]);
  }
  return known;
}

void validate_pair_columns(const tables::Table& table) {
  const ColumnPair ids = {table.find_column(tables::a_names), table.find_column(tables::b_names)};
  const std::vector<ColumnPair> pairs = find_column_pairs(table);
  if (!ids[0] || !ids[1]) {
    throw InputError(
        "{}: this is a table of choices, but the columns 'a' and 'b' for the two stimuli are missing. Name them with "
        "{} {}; a role that is repeated combines several columns.",
        table.source, table.get_setting_name(tables::columns_setting), format_pair_roles(table, pairs));
  }
  const tables::Column* contents = table.find_column(tables::content_names);
  for (const ColumnPair& pair : pairs) {
    if (table.is_native() || pair[0]->texts.size() > std::min(max_paired_level_count, table.get_row_count() / 3))
      continue;
    if (std::ranges::contains(pair, ids[0]) || std::ranges::contains(pair, ids[1])) continue;
    for (const std::size_t side : {0, 1}) {
      std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> levels;
      for (std::size_t row = 0; row < table.get_row_count(); ++row) {
        const std::uint32_t level = pair[side]->codes[row];
        if (levels.try_emplace({contents ? contents->codes[row] : 0, ids[side]->codes[row]}, level).first->second ==
            level)
          continue;
        throw InputError(
            "{}: an earlier row gives stimulus '{:.60}' another value. Pass {} {} if these columns identify the "
            "stimuli together, or {} {},{} if not.",
            table.format_cell_location(*pair[side], row), (*ids[side])[row],
            table.get_setting_name(tables::columns_setting), format_pair_roles(table, {ids, pair}),
            table.get_setting_name(tables::ignore_setting), tables::format_column_argument(table, *pair[0]),
            tables::format_column_argument(table, *pair[1]));
      }
    }
  }
}

}  // namespace meshjury::results
