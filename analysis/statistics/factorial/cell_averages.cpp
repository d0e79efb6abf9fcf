#include "analysis/statistics/factorial/cell_averages.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

namespace meshjury::statistics::factorial {
namespace {

using CellsByLevels = std::map<std::vector<std::uint32_t>, std::vector<std::size_t>>;

std::vector<std::uint32_t> get_cell_levels(const CellTable& table, std::size_t cell,
                                           const std::vector<std::size_t>& factors) {
  std::vector<std::uint32_t> levels;
  levels.reserve(factors.size());
  for (const std::size_t factor : factors) levels.push_back(table.cells[cell][factor]);
  return levels;
}

CellAverages average_full_grid(const CellTable& table, const FixedEffects& fixed,
                               const std::vector<std::size_t>& factors, const std::vector<CellGroup>& groups) {
  CellAverages averages;
  for (const CellGroup& group : groups) {
    std::vector<double>& weights = averages.weights.emplace_back();
    for (const IndicatorColumn& column : fixed.columns) {
      double weight = 1;
      for (std::size_t i = 0; i < column.term.size(); ++i) {
        const auto found = std::ranges::find(factors, column.term[i]);
        if (found == factors.end())
          weight /= static_cast<double>(table.factors[column.term[i]].levels.size());
        else if (group.levels[found - factors.begin()] != column.levels[i])
          weight = 0;
      }
      weights.push_back(weight);
    }
    averages.cells.push_back(group.cells);
  }
  return averages;
}

/// Averages over the combinations of `matched_factors` that all groups have, or returns nullopt if there is none.
std::optional<CellAverages> average_matched_cells(const CellTable& table, const FixedEffects& fixed,
                                                  const std::vector<std::size_t>& matched_factors,
                                                  const std::vector<CellGroup>& groups, AverageBasis basis) {
  std::vector<CellsByLevels> combinations(groups.size());
  for (std::size_t group = 0; group < groups.size(); ++group)
    for (const std::size_t cell : groups[group].cells)
      combinations[group][get_cell_levels(table, cell, matched_factors)].push_back(cell);
  std::vector<std::vector<std::uint32_t>> shared;
  for (const auto& entry : combinations.front())
    if (std::ranges::all_of(combinations, [&](const CellsByLevels& other) { return other.contains(entry.first); }))
      shared.push_back(entry.first);
  if (shared.empty()) return std::nullopt;
  CellAverages averages{basis};
  for (const CellsByLevels& group : combinations) {
    std::vector<double>& weights = averages.weights.emplace_back(fixed.columns.size());
    std::vector<std::size_t>& used_cells = averages.cells.emplace_back();
    for (const auto& levels : shared) {
      const std::vector<std::size_t>& cells = group.at(levels);
      for (const std::size_t cell : cells) {
        used_cells.push_back(cell);
        for (const std::uint32_t column : fixed.cell_columns[cell])
          weights[column] += 1 / static_cast<double>(shared.size() * cells.size());
      }
    }
  }
  return averages;
}

}  // namespace

std::vector<CellGroup> group_cells(const CellTable& table, const std::vector<std::size_t>& factors) {
  CellsByLevels cells_by_levels;
  for (std::size_t cell = 0; cell < table.cells.size(); ++cell)
    if (std::ranges::all_of(factors, [&](std::size_t factor) { return table.has_level(cell, factor); }))
      cells_by_levels[get_cell_levels(table, cell, factors)].push_back(cell);
  std::vector<CellGroup> groups;
  groups.reserve(cells_by_levels.size());
  for (auto& [levels, cells] : cells_by_levels) groups.push_back({levels, std::move(cells)});
  return groups;
}

CellAverages average_groups(const CellTable& table, const FixedEffects& fixed, const std::vector<std::size_t>& factors,
                            const std::vector<CellGroup>& groups) {
  if (fixed.is_grid_estimable || groups.empty()) return average_full_grid(table, fixed, factors, groups);
  std::vector<std::size_t> matched_factors = table.modeled_factors;
  std::erase_if(matched_factors, [&](std::size_t other) { return std::ranges::contains(factors, other); });
  if (auto averages = average_matched_cells(table, fixed, matched_factors, groups, AverageBasis::matched_cells))
    return std::move(*averages);
  std::erase_if(matched_factors, [&](std::size_t other) {
    const auto lacks_factor = [&](const CellGroup& group) {
      return std::ranges::none_of(group.cells, [&](std::size_t cell) { return table.has_level(cell, other); });
    };
    return std::ranges::any_of(factors, [&](std::size_t factor) { return table.is_nested(other, factor); }) ||
           std::ranges::any_of(groups, lacks_factor);
  });
  if (auto averages = average_matched_cells(table, fixed, matched_factors, groups, AverageBasis::nested_cells))
    return std::move(*averages);
  return *average_matched_cells(table, fixed, {}, groups, AverageBasis::own_cells);
}

}  // namespace meshjury::statistics::factorial
