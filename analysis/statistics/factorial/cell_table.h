#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "analysis/statistics/factorial/design.h"

namespace meshjury::statistics::factorial {

enum class FactorRole {
  modeled,
  constant,  ///< fewer than two levels have votes
  aliased,   ///< partitions the stimuli exactly as `FactorFacts::alias` does
};

struct FactorFacts {
  FactorRole role = FactorRole::modeled;
  std::optional<std::size_t> alias;
  std::vector<std::size_t> parents;   ///< the factors in which this one is nested: its level determines theirs
  std::vector<std::uint32_t> levels;  ///< those with votes, ascending, without `absent_level`
  bool has_absent_level = false;
  bool is_constant_within_contents = false;
  /// The fraction of a level's stimuli that belongs to some content differs between levels, so raw means mislead.
  bool is_unbalanced_over_contents = false;
  std::vector<std::vector<std::uint32_t>> level_contents;  ///< for each of `levels`, its contents, ascending
};

/// The votes that enter the analysis, grouped by stimulus, with gap-free observer, stimulus and content indices. A cell
/// is a combination of levels that has votes. Stimuli that have no level of any varying factor are excluded.
struct CellTable {
  std::vector<FactorFacts> factors;          ///< parallel to `Design::factor_levels`
  std::vector<std::size_t> modeled_factors;  ///< ascending
  /// [cell][factor]: an index into `FactorFacts::levels`, or its size for an absent level or a factor not modeled.
  std::vector<std::vector<std::uint32_t>> cells;
  std::vector<std::uint32_t> stimulus_cells;
  std::vector<std::uint32_t> stimulus_contents;
  std::vector<std::size_t> vote_offsets;  ///< stimulus s has the votes from [s] to [s + 1]
  std::vector<std::uint32_t> vote_observers;
  std::vector<double> scores;
  std::size_t observer_count = 0;
  std::size_t content_count = 0;
  std::size_t excluded_stimulus_count = 0;

  [[nodiscard]] std::size_t get_stimulus_count() const { return stimulus_cells.size(); }
  [[nodiscard]] std::size_t get_vote_count(std::size_t stimulus) const {
    return vote_offsets[stimulus + 1] - vote_offsets[stimulus];
  }
  [[nodiscard]] bool has_level(std::size_t cell, std::size_t factor) const {
    return cells[cell][factor] < factors[factor].levels.size();
  }
  [[nodiscard]] bool is_nested(std::size_t factor, std::size_t parent) const;
  /// Returns the number of combinations of the modeled factors' levels that have no votes.
  [[nodiscard]] double count_empty_cells() const;
};

/// Throws std::out_of_range if a vote's stimulus index exceeds a vector of `design`.
CellTable build_cell_table(std::span<const Observation> votes, const Design& design);

}  // namespace meshjury::statistics::factorial
