#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "experiment/planning/plan.h"

namespace meshjury::checking {

/// A property of a study that differs from an ITU recommendation. Both texts are noun phrases, for use in prose.
struct Departure {
  std::string actual;       ///< "unlimited voting time"
  std::string_view source;  ///< the recommendation with its edition
  std::string recommended;  ///< "at most 10 s"
};

/// Returns the departures that a paper should state, including those of meshjury's own defaults, grouped by source.
/// Empty for a method that no recommendation describes. The panel size is not judged here.
std::vector<Departure> find_departures(const experiment::Protocol& protocol, const experiment::Plan& plan);

/// Returns a line for each setting of timing, scale, presentation and session that differs from meshjury's default.
std::vector<std::string> list_changed_defaults(const experiment::Protocol& protocol);

}  // namespace meshjury::checking
