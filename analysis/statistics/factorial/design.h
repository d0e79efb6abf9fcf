#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace meshjury::statistics::factorial {

/// The level of a factor that does not apply to a stimulus.
inline constexpr std::uint32_t absent_level = std::numeric_limits<std::uint32_t>::max();

inline constexpr std::size_t max_factor_count = 8;
/// Limits on the fixed-effect columns of a model with main effects only, and of one with interactions.
inline constexpr std::size_t max_main_effect_column_count = 500;
inline constexpr std::size_t max_interaction_column_count = 300;
/// Limit on the number of stimuli times the number of fixed-effect columns.
inline constexpr std::size_t max_design_matrix_size = 10'000'000;
/// A factor with more levels gets tests and means, but no pairwise contrasts.
inline constexpr std::size_t max_contrast_level_count = 50;

/// One vote. Votes may come in any order and may repeat. Non-finite scores are ignored.
struct Observation {
  std::uint32_t observer = 0;
  std::uint32_t stimulus = 0;
  double score = 0;
};

/// The attributes of the stimuli. Every vector is indexed by `Observation::stimulus`. Indices may have gaps.
struct Design {
  std::vector<std::uint32_t> contents;
  std::vector<std::vector<std::uint32_t>> factor_levels;  ///< [factor][stimulus]: a level index or `absent_level`
};

/// A main effect or an interaction: ascending indices into `Design::factor_levels`.
using Term = std::vector<std::size_t>;

enum class ModelFailure {
  no_varying_factor,
  too_many_factors,      ///< more than `max_factor_count` vary
  too_many_levels,       ///< exceeds `max_main_effect_column_count` or `max_design_matrix_size`
  constant_scores,       ///< every vote has the same score
  no_residual_df,        ///< there are no more votes than fixed-effect columns
  no_residual_variance,  ///< the model reproduces the votes exactly, as with a unanimous panel
  not_converged,
};

}  // namespace meshjury::statistics::factorial
