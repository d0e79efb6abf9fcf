#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <vector>

#include "analysis/statistics/factorial/cell_averages.h"
#include "analysis/statistics/factorial/cell_table.h"
#include "analysis/statistics/factorial/cluster_inference.h"
#include "analysis/statistics/factorial/fixed_effects.h"
#include "analysis/statistics/factorial/satterthwaite.h"
#include "analysis/statistics/factorial/variance_component.h"

// Factors and levels in these results are the caller's indices, as in `Design`.

namespace meshjury::statistics::factorial {

/// Limit on the simple contrasts of one factor at the levels of another. Above it there are none.
inline constexpr std::size_t max_simple_contrast_count = 2000;

struct Effect {
  Term term;
  FTest test;
};

struct MarginalMean {
  std::vector<std::uint32_t> levels;  ///< parallel to `MeanTable::term`
  LinearEstimate mean;
};

/// The model's means for the combinations of levels of `term` that have votes.
struct MeanTable {
  Term term;
  AverageBasis basis = AverageBasis::full_grid;
  std::vector<MarginalMean> means;
};

/// Level `a` minus level `b`. A pair whose basis would be `own_cells` has no contrast.
struct Contrast {
  std::size_t factor = 0;
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  AverageBasis basis = AverageBasis::full_grid;
  LinearEstimate difference;
  double p = undefined;
  double p_holm = undefined;                   ///< over the factor's contrasts; if simple, at one level
  double standardized_difference = undefined;  ///< divided by the square root of the sum of the four variances
  ClusterTests cluster_tests;                  ///< not computed for simple contrasts
};

/// The contrasts of one factor among the stimuli in which `condition_factor` has `condition_level`.
struct SimpleContrasts {
  std::size_t condition_factor = 0;
  std::uint32_t condition_level = 0;
  std::vector<Contrast> contrasts;
};

struct MixedModel {
  std::vector<Term> terms;  ///< the formula's fixed terms
  std::size_t interaction_order = 1;
  std::vector<OmittedTerm> omitted_terms;  ///< those without an entry in `effects`
  VarianceComponent observer;
  VarianceComponent content;
  VarianceComponent stimulus;
  double residual_variance = 0;
  double approximation_error = 0;  ///< see `RemlFit`
  std::vector<Effect> effects;
  std::vector<MeanTable> marginal_means;     ///< one table for each modeled factor
  std::vector<MeanTable> interaction_means;  ///< one for each pair of those with at most `max_contrast_level_count`
  std::vector<Contrast> contrasts;
  std::vector<SimpleContrasts> simple_contrasts;
};

/// Fits score ~ factors + (1 | observer) + (1 | content) + (1 | stimulus) by REML.
std::expected<MixedModel, ModelFailure> fit_mixed_model(const CellTable& table);

}  // namespace meshjury::statistics::factorial
