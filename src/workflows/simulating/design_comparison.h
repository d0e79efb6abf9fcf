#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/context.h"
#include "core/json_fwd.h"
#include "experiment/simulation/simulation.h"

namespace meshjury::simulating {

inline constexpr Setting compare_designs_setting{"compare_designs"};

struct ComparisonOptions {
  static constexpr Setting trial_counts_setting{"trials"};
  static constexpr Setting spread_setting{"spread"};

  std::optional<int> run_count;      ///< 20 by default
  std::vector<std::string> designs;  ///< any of "all", "subset" and "adaptive"; all three by default
  /// Trials per observer for the subset and adaptive designs. Defaults to the protocol's count, or else to a half and a
  /// quarter of all pairs.
  std::vector<double> trial_counts;
  std::optional<double> spread_jod;  ///< if set, each run's true scores are drawn uniformly from 0 to this value
};

/// Means over the runs. Errors are in JOD, after centring each content's estimate and truth.
struct DesignResult {
  std::string design;
  double trials_per_observer = 0;
  double minutes_per_observer = 0;
  double rmse = 0;                 ///< of the scores that `analyze` gives by default
  double rmse_standard_error = 0;  ///< standard error of the mean `rmse`
  double rmse_normal_prior = 0;    ///< of the scores with the normal prior
  double half_width = 0;           ///< of the default 95% intervals
  double coverage = 0;             ///< of the default 95% intervals
};

struct DesignComparison {
  std::size_t observer_count = 0;
  std::size_t run_count = 0;
  std::string truth;  ///< where the true scores came from, as a phrase
  std::vector<DesignResult> designs;
};

/// Runs a forced-choice study many times in each design, with the runner's own plans and sampler, and stores nothing.
/// All designs share a run's truth. `truth` is not read if a spread is given. Throws InputError for another method.
DesignComparison compare_designs(const experiment::Protocol& protocol, const experiment::GroundTruth& truth,
                                 const experiment::PanelOptions& panel, const ComparisonOptions& options,
                                 const Context& context);

/// Throws InputError unless the method is forced choice. It lets callers fail before they compute the ground truth.
void require_comparable_designs(const experiment::Protocol& protocol, const Context& context);

Json convert_comparison_to_json(const DesignComparison& comparison);
std::string format_comparison(const DesignComparison& comparison, const Context& context);

}  // namespace meshjury::simulating
