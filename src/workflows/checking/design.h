#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/context.h"
#include "experiment/planning/plan.h"

namespace meshjury::checking {

/// The number of trials and the time required of one observer.
struct Workload {
  std::size_t trial_count = 0;
  std::map<experiment::Role, std::size_t> trials_by_role;
  double minutes = 0;
  std::vector<double> sitting_minutes;
};

Workload compute_workload(const experiment::Plan& plan);

struct Precision {
  int observer_count = 0;
  double half_width = 0;  ///< of a typical stimulus's 95% interval; NaN if there are too few responses
  std::string unit;
  std::string assumption;
};

inline constexpr Setting sd_setting{"sd"};

/// `sd` is the standard deviation between observers, in the unit of the scores. For a rating scale it defaults to a
/// fifth of the range.
Precision estimate_precision(const experiment::Protocol& protocol, const experiment::Plan& plan, int observer_count,
                             std::optional<double> sd, const Context& context);

}  // namespace meshjury::checking
