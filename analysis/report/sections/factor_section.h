#pragma once

#include "analysis/report/page/page.h"
#include "analysis/results/analysis.h"

namespace meshjury::report {

/// Returns the section on the mixed model and the ANOVA. It is empty without Analysis::factor_effects.
Section make_factor_section(const results::Analysis& analysis);

}  // namespace meshjury::report
