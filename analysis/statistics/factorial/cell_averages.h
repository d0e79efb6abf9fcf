#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "analysis/statistics/factorial/cell_table.h"
#include "analysis/statistics/factorial/fixed_effects.h"

namespace meshjury::statistics::factorial {

/// The combinations of the other factors' levels over which compared means are averaged, with equal weights.
enum class AverageBasis {
  full_grid,      ///< all combinations
  matched_cells,  ///< those in which every compared mean has votes
  nested_cells,   ///< as `matched_cells`, but each mean has its own levels of nested or absent factors
  own_cells,      ///< no combination is shared, so each mean has its own and they are not comparable
};

/// The cells in which the factors of a term have `levels`, which index `FactorFacts::levels`.
struct CellGroup {
  std::vector<std::uint32_t> levels;
  std::vector<std::size_t> cells;
};

struct CellAverages {
  AverageBasis basis = AverageBasis::full_grid;
  std::vector<std::vector<double>> weights;     ///< for each group, of the fixed-effect columns
  std::vector<std::vector<std::size_t>> cells;  ///< for each group, the cells that its average uses
};

/// Returns the groups of `factors` that have votes, in lexicographic order. Absent levels form no group.
std::vector<CellGroup> group_cells(const CellTable& table, const std::vector<std::size_t>& factors);

/// Returns estimable averages of `groups` of `factors`, on the first basis in `AverageBasis` that exists.
CellAverages average_groups(const CellTable& table, const FixedEffects& fixed, const std::vector<std::size_t>& factors,
                            const std::vector<CellGroup>& groups);

}  // namespace meshjury::statistics::factorial
