#pragma once

#include <optional>

#include "analysis/results/rate_quality.h"
#include "core/context.h"
#include "experiment/model/protocol.h"

namespace meshjury::measuring {

/// Returns the sizes in bytes of the stimuli that are compressed files or the output of a codec distortion, or nullopt
/// if there is none. Throws InputError if a mesh cannot be read or encoded.
std::optional<results::StimulusRates> compute_study_rates(const experiment::Protocol& protocol, const Context& context);

}  // namespace meshjury::measuring
