#pragma once

#include "analysis/results/choices.h"
#include "analysis/results/rankings.h"
#include "analysis/results/thresholds.h"
#include "core/json_fwd.h"

namespace meshjury::report {

// Each returns the members of the analysis's JSON object that are specific to its kind.
Json convert_to_json(const results::ChoiceResults& results);
Json convert_to_json(const results::RankingResults& results);
Json convert_to_json(const results::ThresholdResults& results);

}  // namespace meshjury::report
