#pragma once

#include <expected>
#include <vector>

#include "analysis/statistics/factorial/cell_table.h"
#include "analysis/statistics/factorial/satterthwaite.h"

namespace meshjury::statistics::factorial {

enum class AnovaFailure {
  no_varying_factor,
  too_many_factors,  ///< more than `max_factor_count` vary
  single_observer,
  empty_cells,          ///< includes nested factors and absent levels
  missing_votes,        ///< an observer has no vote for some stimulus
  unbalanced_contents,  ///< the cells differ in their contents, so their means are not comparable
};

struct AnovaEffect {
  Term term;
  FTest test;                  ///< with corrected degrees of freedom; undefined if the error variance is zero
  double epsilon = undefined;  ///< Greenhouse and Geisser's
};

/// Runs a repeated-measures ANOVA on the observers' cell means, with all interactions. Repetitions are averaged first.
/// The result holds for other observers of the same stimuli.
std::expected<std::vector<AnovaEffect>, AnovaFailure> run_repeated_measures_anova(const CellTable& table);

}  // namespace meshjury::statistics::factorial
