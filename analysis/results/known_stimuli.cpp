#include "analysis/results/known_stimuli.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/tables/column_names.h"
#include "analysis/tables/labels.h"
#include "core/text.h"

namespace meshjury::results {
namespace {

std::vector<KnownStimulus> read_pair_factors(const tables::Table& table) {
  const tables::Column* contents = table.find_column(tables::content_names);
  std::vector<KnownStimulus> known;
  for (const std::string side : {"a", "b"}) {
    const std::string prefix = side + "_factor_";
    std::vector<const tables::Column*> factors;
    for (const tables::Column& column : table.columns) {
      if (convert_to_lowercase(column.name).starts_with(prefix)) factors.push_back(&column);
    }
    const tables::Column* ids = table.find_column({side});
    if (!ids || factors.empty()) continue;
    std::set<std::pair<std::uint32_t, std::uint32_t>> seen;
    for (std::size_t row = 0; row < table.get_row_count(); ++row) {
      if (!seen.emplace(contents ? contents->codes[row] : 0, ids->codes[row]).second) continue;
      known.push_back({.id = (*ids)[row], .content = contents ? (*contents)[row] : ""});
      for (const tables::Column* factor : factors)
        known.back().factors.emplace_back(factor->name.substr(prefix.size()), tables::read_level(table, *factor, row));
    }
  }
  return known.empty() ? read_paired_column_factors(table) : known;
}

}  // namespace

std::vector<KnownStimulus> read_stimulus_factors(const tables::Table& table, const Options& options) {
  const tables::Column* ids = table.find_column({"stimulus"});
  if (!options.stimuli.empty()) return options.stimuli;
  if (!ids) return read_pair_factors(table);
  tables::Labels labels;
  tables::label_stimuli(table, *ids, {}, labels);
  return convert_to_known_stimuli(labels);
}

std::vector<KnownStimulus> convert_to_known_stimuli(const tables::Labels& labels) {
  std::vector<KnownStimulus> known;
  for (const tables::StimulusLabel& label : labels.stimuli) {
    known.push_back({.id = label.id, .content = label.content});
    for (std::size_t f = 0; f < label.levels.size(); ++f)
      known.back().factors.emplace_back(labels.factors[f], label.levels[f]);
  }
  return known;
}

void attach_factors(const std::vector<KnownStimulus>& known, Analysis& analysis) {
  std::map<std::pair<std::string_view, std::string_view>, const KnownStimulus*> by_id;
  std::vector<std::string>& factors = analysis.factors;
  for (const KnownStimulus& stimulus : known) {
    by_id[{stimulus.content, stimulus.id}] = &stimulus;
    for (const auto& [name, level] : stimulus.factors) {
      if (!std::ranges::contains(factors, name)) factors.push_back(name);
    }
  }
  for (StimulusResult& stimulus : analysis.stimuli) {
    stimulus.levels.resize(factors.size());
    const auto entry = by_id.find({stimulus.content, stimulus.stimulus});
    if (entry == by_id.end()) continue;
    for (const auto& [name, level] : entry->second->factors) {
      stimulus.levels[std::ranges::find(factors, name) - factors.begin()] = level;
    }
  }
}

}  // namespace meshjury::results
