#pragma once

#include <string_view>

#include "analysis/results/analysis.h"
#include "core/pseudonyms.h"

namespace meshjury::report {

/// Returns pseudonyms in the order of a hash of `secret` and each id. A reader of the report must not know `secret`.
Pseudonyms derive_pseudonyms(const results::Analysis& analysis, std::string_view secret);

/// Returns `analysis` with every observer id replaced and every per-observer list sorted by pseudonym. No score
/// changes. Notes that quote the input or contain an id are removed, and so is a `source` that contains an id.
results::Analysis pseudonymize_observers(results::Analysis analysis, const Pseudonyms& pseudonyms);

}  // namespace meshjury::report
