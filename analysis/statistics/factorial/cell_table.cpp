#include "analysis/statistics/factorial/cell_table.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace meshjury::statistics::factorial {
namespace {

using Indices = std::vector<std::uint32_t>;

Indices select_values(const Indices& values, const Indices& stimuli) {
  Indices selected;
  selected.reserve(stimuli.size());
  for (const std::uint32_t stimulus : stimuli) selected.push_back(values.at(stimulus));
  return selected;
}

/// Replaces each value by its rank among the distinct values, and returns those in ascending order.
Indices compact_values(Indices& values) {
  Indices distinct = values;
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  for (std::uint32_t& value : values)
    value = static_cast<std::uint32_t>(std::ranges::lower_bound(distinct, value) - distinct.begin());
  return distinct;
}

/// Returns whether equal `keys` imply equal `values`. Both must be compact.
bool determines_values(const Indices& keys, const Indices& values) {
  Indices mapping(keys.size(), absent_level);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (mapping[keys[i]] == absent_level) mapping[keys[i]] = values[i];
    if (mapping[keys[i]] != values[i]) return false;
  }
  return true;
}

void describe_content_balance(FactorFacts& factor, const Indices& levels, const Indices& contents,
                              const Indices& content_ids) {
  std::vector<std::map<std::uint32_t, std::size_t>> counts(factor.levels.size());
  std::vector<std::size_t> totals(factor.levels.size());
  for (std::size_t stimulus = 0; stimulus < levels.size(); ++stimulus) {
    if (levels[stimulus] == factor.levels.size()) continue;
    ++counts[levels[stimulus]][contents[stimulus]];
    ++totals[levels[stimulus]];
  }
  factor.level_contents.resize(counts.size());
  for (std::size_t level = 0; level < counts.size(); ++level) {
    for (const auto& [content, count] : counts[level]) {
      factor.level_contents[level].push_back(content_ids[content]);
      const auto first = counts[0].find(content);
      if (first == counts[0].end() || first->second * totals[level] != count * totals[0])
        factor.is_unbalanced_over_contents = true;
    }
  }
  factor.is_constant_within_contents = determines_values(contents, levels);
}

void assign_factor_roles(CellTable& table, const std::vector<Indices>& levels) {
  for (std::size_t index = 0; index < levels.size(); ++index) {
    FactorFacts& factor = table.factors[index];
    if (factor.levels.size() < 2) {
      factor.role = FactorRole::constant;
      continue;
    }
    for (const std::size_t other : table.modeled_factors)
      if (determines_values(levels[index], levels[other]) && determines_values(levels[other], levels[index]))
        factor.alias = other;
    if (factor.alias)
      factor.role = FactorRole::aliased;
    else
      table.modeled_factors.push_back(index);
  }
  for (const std::size_t child : table.modeled_factors)
    for (const std::size_t parent : table.modeled_factors)
      if (child != parent && determines_values(levels[child], levels[parent]))
        table.factors[child].parents.push_back(parent);
}

void assign_cells(CellTable& table, const std::vector<Indices>& levels) {
  Indices key;
  for (const FactorFacts& factor : table.factors) key.push_back(static_cast<std::uint32_t>(factor.levels.size()));
  std::map<Indices, Indices> cell_stimuli;
  for (std::uint32_t stimulus = 0; stimulus < table.stimulus_contents.size(); ++stimulus) {
    for (const std::size_t factor : table.modeled_factors) key[factor] = levels[factor][stimulus];
    cell_stimuli[key].push_back(stimulus);
  }
  table.stimulus_cells.resize(table.stimulus_contents.size());
  for (const auto& [cell, stimuli] : cell_stimuli) {
    for (const std::uint32_t stimulus : stimuli)
      table.stimulus_cells[stimulus] = static_cast<std::uint32_t>(table.cells.size());
    table.cells.push_back(cell);
  }
}

void group_votes(CellTable& table, std::span<const Observation> votes, const Indices& stimuli,
                 const std::vector<std::size_t>& vote_counts) {
  constexpr std::size_t excluded = std::numeric_limits<std::size_t>::max();
  std::vector<std::size_t> cursors(vote_counts.size(), excluded);
  table.vote_offsets = {0};
  for (const std::uint32_t stimulus : stimuli) {
    cursors[stimulus] = table.vote_offsets.back();
    table.vote_offsets.push_back(cursors[stimulus] + vote_counts[stimulus]);
  }
  table.scores.resize(table.vote_offsets.back());
  table.vote_observers.resize(table.scores.size());
  Indices observer_indices;
  for (const Observation& vote : votes) {
    if (!std::isfinite(vote.score) || cursors[vote.stimulus] == excluded) continue;
    if (vote.observer >= observer_indices.size()) observer_indices.resize(vote.observer + std::size_t{1}, absent_level);
    std::uint32_t& observer = observer_indices[vote.observer];
    if (observer == absent_level) observer = static_cast<std::uint32_t>(table.observer_count++);
    const std::size_t index = cursors[vote.stimulus]++;
    table.scores[index] = vote.score;
    table.vote_observers[index] = observer;
  }
}

/// Removes the stimuli that have no level of any factor with two or more levels, and returns their number.
std::size_t erase_stimuli_without_levels(Indices& stimuli, const Design& design) {
  std::vector<bool> has_level(design.contents.size());
  for (const Indices& levels : design.factor_levels) {
    Indices present = select_values(levels, stimuli);
    std::erase(present, absent_level);
    if (std::ranges::adjacent_find(present, std::ranges::not_equal_to()) == present.end()) continue;
    for (const std::uint32_t stimulus : stimuli)
      if (levels[stimulus] != absent_level) has_level[stimulus] = true;
  }
  return std::erase_if(stimuli, [&](std::uint32_t stimulus) { return !has_level[stimulus]; });
}

}  // namespace

bool CellTable::is_nested(std::size_t factor, std::size_t parent) const {
  return std::ranges::contains(factors[factor].parents, parent);
}

double CellTable::count_empty_cells() const {
  double count = 1;
  for (const std::size_t factor : modeled_factors) count *= static_cast<double>(factors[factor].levels.size());
  for (std::size_t cell = 0; cell < cells.size(); ++cell)
    if (std::ranges::all_of(modeled_factors, [&](std::size_t factor) { return has_level(cell, factor); })) --count;
  return count;
}

CellTable build_cell_table(std::span<const Observation> votes, const Design& design) {
  std::vector<std::size_t> vote_counts(design.contents.size());
  for (const Observation& vote : votes)
    if (std::isfinite(vote.score)) ++vote_counts.at(vote.stimulus);
  Indices stimuli;
  for (std::uint32_t stimulus = 0; stimulus < vote_counts.size(); ++stimulus)
    if (vote_counts[stimulus] > 0) stimuli.push_back(stimulus);

  CellTable table;
  table.excluded_stimulus_count = erase_stimuli_without_levels(stimuli, design);
  table.stimulus_contents = select_values(design.contents, stimuli);
  const Indices content_ids = compact_values(table.stimulus_contents);
  table.content_count = content_ids.size();
  std::vector<Indices> levels;
  for (const Indices& factor_levels : design.factor_levels) {
    levels.push_back(select_values(factor_levels, stimuli));
    FactorFacts& factor = table.factors.emplace_back();
    factor.levels = compact_values(levels.back());
    factor.has_absent_level = std::erase(factor.levels, absent_level) > 0;
    describe_content_balance(factor, levels.back(), table.stimulus_contents, content_ids);
  }
  assign_factor_roles(table, levels);
  assign_cells(table, levels);
  group_votes(table, votes, stimuli, vote_counts);
  return table;
}

}  // namespace meshjury::statistics::factorial
