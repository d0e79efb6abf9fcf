#pragma once

// Connects the automatic screening of analysis/statistics/screening to an Analysis.

#include <span>
#include <string>
#include <vector>

#include "analysis/results/analysis.h"
#include "analysis/statistics/screening/verdict.h"

namespace meshjury::results {

inline constexpr const char* constant_voter_reason = "gave the same vote to every stimulus";

/// Returns Options::check_tallies in the order of Analysis::observers, or nothing if there are no check trials.
std::vector<statistics::CheckTally> list_check_tallies(const Options& options, const Analysis& analysis);

/// Marks the rejected observers with their reasons, and adds a note if most observers could not be tested. `verdicts`
/// is parallel to Analysis::observers. The caller describes rejections by the kurtosis rule.
void record_verdicts(std::span<const statistics::ScreeningVerdict> verdicts, Analysis& analysis);

/// Returns a sentence that states the rule of Analysis::screening, or an empty string if that is "none".
std::string describe_screening_rule(const Analysis& analysis);

/// Returns whether the screening of ratings applied BT.500's kurtosis rule.
inline bool has_kurtosis_counts(const Analysis& analysis) {
  return analysis.screening == "bt500" || (analysis.screening == "auto" && analysis.model != "p910");
}

/// Both apply Analysis::screening, and return the responses of the observers who were not rejected.
/// Analysis::observers must list the observers of the responses in natural order.
std::vector<Choice> screen_choice_observers(const std::vector<Choice>& choices, const Options& options,
                                            Analysis& analysis);
std::vector<Ranking> screen_ranking_observers(const std::vector<Ranking>& rankings, const Options& options,
                                              Analysis& analysis);

/// Inserts the rejected observers into `details.observers`, which makes it parallel to Analysis::observers. They get
/// their counts by side from `all_choices`, and no statistic that depends on the scale.
void insert_rejected_observers(const std::vector<Choice>& all_choices, const Analysis& analysis,
                               ChoiceResults& details);

}  // namespace meshjury::results
