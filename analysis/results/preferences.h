#pragma once

#include <span>
#include <string>

#include "analysis/results/choices.h"
#include "analysis/results/rankings.h"
#include "analysis/statistics/choices/preferences.h"

namespace meshjury::results {

struct Analysis;

/// How often level `a` of a factor was preferred to level `b`. Holm's correction covers all pairs of all factors.
struct LevelPreference {
  enum class Verdict {
    significant,                     ///< within `estimate.scope`, both with and without screening
    significant_for_fixed_contents,  ///< the same, but only for new observers of the same contents
    depends_on_screening,            ///< significant only after screening
    not_significant,
    confounded  ///< no pair agrees in all other factors
  };

  std::string factor, a, b;
  statistics::Preference estimate;  ///< after screening
  double p_holm = statistics::undefined;
  double p_holm_for_fixed_contents = statistics::undefined;
  Verdict verdict = Verdict::not_significant;
};

/// Sets `analysis.preferences` from the trials that screening kept; `all_trials` are those before screening. If
/// factors explain why the design is disconnected, one note replaces those of the contents. Requires that
/// `analysis` has its scales, stimuli and factors.
void add_preferences(std::span<const Choice> kept_trials, std::span<const Choice> all_trials, Analysis& analysis);
void add_preferences(std::span<const Ranking> kept_trials, std::span<const Ranking> all_trials, Analysis& analysis);

}  // namespace meshjury::results
