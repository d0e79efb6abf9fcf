#pragma once

// Tables of the factorial inference, for the terminal and the report. Each function requires Analysis::factor_effects,
// and all but make_anova_table() require a fitted model.

#include <string_view>

#include "analysis/report/page/table.h"
#include "analysis/results/factor_effects.h"

namespace meshjury::report {

/// Returns what a mean on `basis` is averaged over.
std::string_view describe_average_basis(statistics::factorial::AverageBasis basis);

Table make_effect_table(const results::Analysis& analysis);
Table make_model_mean_table(const results::Analysis& analysis);
Table make_contrast_table(const results::Analysis& analysis);
/// Has rows only for pairs of factors that are part of a significant interaction, or of which one is nested.
Table make_simple_contrast_table(const results::Analysis& analysis);
Table make_variance_table(const results::Analysis& analysis);
/// Has no rows if there is no ANOVA.
Table make_anova_table(const results::Analysis& analysis);

}  // namespace meshjury::report
