#pragma once

#include "analysis/report/page/page.h"
#include "analysis/results/analysis.h"
#include "analysis/results/rate_quality.h"

namespace meshjury::report {

/// Adds the finding, the section, the methods paragraph and rates.csv to a page from make_results_page().
void add_rate_quality(Page& page, const results::Analysis& analysis, const results::RateQuality& rate_quality);

}  // namespace meshjury::report
