#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/report/output/json_text.h"
#include "analysis/report/output/text_layout.h"
#include "analysis/results/rate_quality.h"
#include "core/text_table.h"

namespace meshjury::report {

/// Appends the members `rate` and `bd_rate`.
void append_rate_members(const results::Analysis& analysis, const results::RateQuality& rate_quality,
                         JsonObjectWriter& writer);

std::string format_as_text(const results::RateQuality& rate_quality, const TextOptions& options);

/// Returns sentences that state the rate's source, the curves, and how BD-rate and its intervals were computed.
std::string describe_rate_method(const results::RateQuality& rate_quality);

/// Returns one sentence for each codec that was compared with the anchor by the scores.
std::vector<std::string> format_bd_sentences(const results::RateQuality& rate_quality);

/// One row for each measure and codec, with the mean over contents.
TextTable make_bd_mean_table(const results::RateQuality& rate_quality);

/// One row for each codec and content, for the scores and optionally for the metrics.
TextTable make_bd_content_table(const results::RateQuality& rate_quality, bool includes_metrics);

}  // namespace meshjury::report
