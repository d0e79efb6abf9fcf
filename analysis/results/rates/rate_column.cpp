#include <algorithm>
#include <cmath>
#include <cstddef>
#include <format>
#include <vector>

#include "analysis/results/known_stimuli.h"
#include "analysis/results/rate_quality.h"
#include "analysis/tables/column_names.h"
#include "analysis/tables/labels.h"
#include "analysis/tables/selection.h"
#include "analysis/tables/vote_table.h"
#include "core/error.h"
#include "core/shortest_number.h"
#include "core/text.h"

namespace meshjury::results {
namespace {

/// The factor name under which the readers of tables deliver the rate.
constexpr const char* rate_factor_name = "meshjury_rate";

void add_stimulus_rate(StimulusRates& rates, const std::string& content, const std::string& id, double rate) {
  if (rate < 0) {
    throw InputError("the rate '{}' of the stimulus '{}' is {}, but a rate cannot be negative", rates.unit, id,
                     format_shortest(rate));
  }
  if (rate > 0) rates.values[{content, id}] = rate;
}

/// Removes the factor `name` from `stimuli` and adds its levels to `rates`. Returns whether any stimulus had it.
bool move_factor_to_rates(std::vector<KnownStimulus>& stimuli, const std::string& name, StimulusRates& rates) {
  bool was_found = false;
  for (KnownStimulus& stimulus : stimuli) {
    const auto factor = std::ranges::find_if(
        stimulus.factors, [&](const auto& entry) { return tables::matches_alias(entry.first, {name}); });
    if (factor == stimulus.factors.end()) continue;
    was_found = true;
    const std::optional<double> rate = parse_number(factor->second);
    if (!rate && !factor->second.empty()) {
      throw InputError("the rate '{}' of the stimulus '{}' is '{:.40}', which is not a number", rates.unit, stimulus.id,
                       factor->second);
    }
    add_stimulus_rate(rates, stimulus.content, stimulus.id, rate.value_or(0));
    stimulus.factors.erase(factor);
  }
  return was_found;
}

/// Returns the indices of the columns that hold the rate, each with the prefix that declares it as a factor.
std::vector<std::pair<std::size_t, std::string>> find_rate_columns(const tables::Table& table,
                                                                   const std::string& name) {
  std::vector<std::pair<std::size_t, std::string>> columns;
  for (const std::string_view side : {"", "a_", "b_"}) {
    const std::string prefix = std::format("{}factor_", side);
    const tables::Column* column =
        table.find_column({std::format("{}{}", side, name), std::format("{}{}", prefix, name)});
    if (column) columns.emplace_back(column - table.columns.data(), prefix);
  }
  return columns;
}

/// Rewrites the cells with a decimal point and without missing codes.
void normalize_rate_cells(const tables::Table& table, tables::Column& column) {
  const std::vector<double> values = table.parse_responses(column);
  std::vector<std::string> texts(column.texts.size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values[row] < 0) {
      throw InputError("{}: a rate cannot be negative. Pass {}={} if it means \"no value\".",
                       table.format_cell_location(column, row), table.get_setting_name(tables::missing_setting),
                       format_shortest(values[row]));
    }
    std::string& text = texts[column.codes[row]];
    if (text.empty() && !std::isnan(values[row])) text = format_shortest(values[row]);
  }
  column.numbers.clear();
  tables::replace_texts(column, texts);
}

/// Returns the stimuli of a long or wide table that has one stimulus in each response.
std::vector<KnownStimulus> read_labelled_stimuli(const tables::Table& table) {
  const tables::Column* ids = table.find_column(tables::stimulus_names);
  tables::Labels labels;
  if (ids && table.find_column(tables::observer_names)) {
    tables::label_stimuli(table, *ids, {}, labels);
  } else {
    labels = tables::read_votes(table).labels;
  }
  return convert_to_known_stimuli(labels);
}

}  // namespace

std::optional<StimulusRates> extract_rate_column(tables::Table& table, Options& options, const std::string& name) {
  const std::vector<std::pair<std::size_t, std::string>> columns = find_rate_columns(table, name);
  StimulusRates rates{.unit = name};
  if (table.is_from_database) {
    rates.source = std::format("the protocol's factor '{}', in that factor's unit", name);
    if (!move_factor_to_rates(options.stimuli, name, rates)) return std::nullopt;
  } else {
    if (columns.empty()) return std::nullopt;
    rates.source = std::format("the column '{}' of the responses, in that column's unit", name);
    tables::Table declared = table;
    if (const std::vector<bool> is_trial = tables::find_trial_rows(table); !is_trial.empty())
      tables::filter_rows(declared, is_trial);
    for (const auto& [index, prefix] : columns) {
      normalize_rate_cells(declared, declared.columns[index]);
      declared.columns[index].name = std::format("{}{}", prefix, rate_factor_name);
    }
    std::vector<KnownStimulus> stimuli =
        columns.front().second == "factor_" ? read_labelled_stimuli(declared) : read_stimulus_factors(declared, {});
    move_factor_to_rates(stimuli, rate_factor_name, rates);
  }
  for (const auto& [index, prefix] : columns) tables::clear_column(table.columns[index]);
  return rates;
}

std::optional<StimulusRates> extract_rate_metric(ValidationInput& input, const std::string& name) {
  const auto metric =
      std::ranges::find_if(input.metrics, [&](const std::string& text) { return tables::matches_alias(text, {name}); });
  if (metric == input.metrics.end()) return std::nullopt;
  const std::ptrdiff_t index = metric - input.metrics.begin();
  input.metrics.erase(metric);
  StimulusRates rates{name, std::format("the column '{}' of the metrics, in that column's unit", name)};
  for (ValidationRow& row : input.rows) {
    add_stimulus_rate(rates, row.content, row.stimulus, row.values[index]);
    row.values.erase(row.values.begin() + index);
  }
  return rates;
}

}  // namespace meshjury::results
