#include "analysis/tables/column_names.h"

#include <algorithm>

#include "core/text.h"

namespace meshjury::tables {

std::string make_column_key(std::string_view name) {
  std::string key = convert_to_lowercase(name);
  std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '.'; });
  return key;
}

bool matches_alias(std::string_view name, ColumnAliases names) {
  const std::string key = make_column_key(name);
  return std::ranges::any_of(names, [&](std::string_view alias) { return make_column_key(alias) == key; });
}

bool is_missing(std::string_view text) {
  if (text.size() > 4) return false;
  const std::string word = convert_to_lowercase(text);
  const ColumnAliases spellings = {"",    "na",   "n/a",  "n.a.", "#n/a", "#nv", "<na>",
                                   "nan", "null", "none", "-",    "–",    "—"};
  return std::ranges::contains(spellings, word);
}

bool is_declared_factor(const Column& column) { return convert_to_lowercase(column.name).starts_with("factor_"); }

std::string get_factor_name(const Column& column) {
  return is_declared_factor(column) ? column.name.substr(column.name.find('_') + 1) : column.name;
}

bool is_reserved_column_name(std::string_view name) {
  const ColumnAliases others = {"method", "simulated", "trial",   "session",   "winner",    "rank",
                                "time_s", "time_ms",   "correct", "scale_low", "scale_high"};
  return std::ranges::any_of(std::initializer_list<ColumnAliases>{observer_names, content_names, score_names,
                                                                  reference_names, repetition_names, others},
                             [&](ColumnAliases names) { return matches_alias(name, names); });
}

bool is_summary_label(std::string_view name) {
  return matches_alias(name, {"total",      "totals", "grand total", "sum",    "mean",  "average", "avg",
                              "mos",        "dmos",   "sd",          "std",    "stdev", "stddev",  "standard deviation",
                              "variance",   "ci",     "ci95",        "95% ci", "count", "summe",   "gesamt",
                              "mittelwert", "moyenne"});
}

bool has_label_name(const Column& column) {
  return is_reserved_column_name(column.name) || is_summary_label(column.name) ||
         matches_alias(column.name, stimulus_names) || is_declared_factor(column) ||
         matches_alias(
             column.name,
             {"id",    "no",     "nr",   "#",       "index", "unnamed: 0", "name",  "order",     "level",   "quality",
              "qp",    "bits",   "rate", "bitrate", "fps",   "resolution", "width", "height",    "size",    "age",
              "group", "median", "n",    "votes",   "date",  "time",       "year",  "timestamp", "duration"});
}

std::string get_name_stem(std::string_view name) {
  const std::string key = make_column_key(name);
  const std::size_t end = key.find_last_not_of("0123456789") + 1;
  return end == key.size() ? "?" + key : key.substr(0, end);
}

std::vector<std::string> split_words(std::string_view name) {
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  std::string spaced;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && is_upper(name[i]) && is_lower(name[i - 1])) spaced += ' ';
    spaced += is_upper(name[i]) || is_lower(name[i]) || static_cast<unsigned char>(name[i]) >= 0x80 ? name[i] : ' ';
  }
  std::vector<std::string> words = split_string(convert_to_lowercase(spaced), ' ');
  std::erase(words, "");
  return words;
}

std::vector<const Column*> find_response_columns(const Table& table) {
  const Column* reference_mark = table.find_column(reference_mark_names);
  std::vector<const Column*> columns = {table.find_column(reference_mark ? test_mark_names : score_names),
                                        reference_mark,
                                        table.find_column(winner_names),
                                        table.find_column(a_chosen_names),
                                        table.find_column({"rank"}),
                                        table.find_column({"correct"})};
  std::erase(columns, nullptr);
  return columns;
}

bool is_probable_header(std::span<const std::string> cells) {
  const auto is_known_name = [](const std::string& cell) {
    return is_reserved_column_name(cell) || matches_alias(cell, stimulus_names) || matches_alias(cell, {"mos"});
  };
  return std::ranges::count_if(cells.first(std::min<std::size_t>(cells.size(), 64)), is_known_name) >= 2;
}

}  // namespace meshjury::tables
