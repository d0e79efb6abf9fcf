#pragma once

#include "analysis/report/page/page.h"
#include "analysis/results/analysis.h"

namespace meshjury::report {

/// Returns the conclusion on the factors, from FactorEffects::headline only. Requires Analysis::factor_effects.
Finding make_factor_finding(const results::Analysis& analysis);

}  // namespace meshjury::report
