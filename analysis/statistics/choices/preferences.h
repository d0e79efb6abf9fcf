#pragma once

// How often one level of a factor is preferred to another, with observers and contents as crossed random samples.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/choices/paired.h"
#include "analysis/statistics/choices/ranked.h"

namespace meshjury::statistics {

inline constexpr std::uint32_t no_factor_level = std::numeric_limits<std::uint32_t>::max();

/// A stimulus as seen by one factor.
struct FactorStimulus {
  std::uint32_t content = 0;
  std::uint32_t level = no_factor_level;  ///< pairs that contain a stimulus without a level are ignored
  std::uint32_t stratum = 0;              ///< index of the combination of all other factors' levels
};

/// The population to which a test generalises. What is not named is limited to the sample.
enum class PreferenceScope {
  observers_and_contents,
  observers,  ///< there is one content
  contents,   ///< there is one observer
  trials      ///< there is one of each
};

/// All figures are undefined for a single trial.
struct PreferenceTest {
  double ci95_low = undefined;
  double ci95_high = undefined;
  double p = undefined;  ///< two-sided, against 0.5; below 0.05 if and only if the interval excludes 0.5
};

struct Preference {
  std::uint32_t level_a = 0, level_b = 0;  ///< level_a < level_b

  /// Whether only pairs within a stratum were counted. If there are none, all pairs of the two levels are counted, and
  /// the result is confounded with the other factors.
  bool is_matched = true;

  std::size_t trial_count = 0;  ///< choices or rankings
  std::size_t pair_count = 0;   ///< equal to `trial_count` for choices
  std::size_t observer_count = 0;
  std::size_t content_count = 0;
  double a_wins = 0;               ///< a tie counts as 0.5
  double a_preferred = undefined;  ///< a_wins / pair_count

  PreferenceScope scope = PreferenceScope::trials;
  PreferenceTest test;
  PreferenceTest test_for_fixed_contents;  ///< generalises to new observers of the same contents only
};

/// Returns one result for each pair of levels that was compared, sorted by level. Trials index `stimuli`. The p-values
/// are not adjusted for multiple comparisons. Runs in time linear in the number of pairs.
std::vector<Preference> estimate_preferences(std::span<const PairedTrial> trials,
                                             std::span<const FactorStimulus> stimuli);
std::vector<Preference> estimate_preferences(std::span<const RankedTrial> trials,
                                             std::span<const FactorStimulus> stimuli);

}  // namespace meshjury::statistics
