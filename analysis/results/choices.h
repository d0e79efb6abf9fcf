#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/results/observer_note.h"
#include "core/context.h"

namespace meshjury::results {

// Throughout, a number that is unknown or undefined is NaN, and higher scores are better.

struct Choice {
  std::string observer, content;
  std::string a, b;       ///< left and right, or first and second
  double a_wins = 0;      ///< 1, 0, or 0.5 for a tie
  bool has_sides = true;  ///< false if the table does not say which stimulus was left or first
};

struct ChoiceOptions {
  std::string model = "thurstone";  ///< or "bradley-terry"
  std::string prior = "auto";       ///< maximum likelihood where it exists; or always "normal" or "pwcmp"
  std::string lapses = "auto";      ///< fitted where they distort the scale; or always ("fit") or never ("none")
  int bootstrap_sample_count = 500;
  std::uint64_t seed = 1;
  bool score_outliers = true;
  std::string reference;  ///< each content's reference; if empty, the stimulus named like its content
};

inline constexpr Setting lapses_setting{"lapses"};
inline constexpr Setting reference_setting{"reference"};

struct ScaledStimulus {
  static constexpr double none = std::numeric_limits<double>::quiet_NaN();

  std::string stimulus;
  bool is_reference = false;
  std::size_t n = 0;                                       ///< trials that showed it
  double score = none, ci95_low = none, ci95_high = none;  ///< the scores of a scale have mean 0
  double standard_error = none;                            ///< from the likelihood, as if all trials were independent
  double from_reference = none, from_reference_low = none, from_reference_high = none;
};

/// Two stimuli of a scale, by index.
struct ScoreDifference {
  std::size_t a = 0, b = 0;
  double difference = 0;  ///< a - b
  double p = 0;           ///< two-sided
  double p_holm = 0;      ///< corrected within the scale
};

/// Stimuli that trials connect, directly or transitively. Scores of different scales cannot be compared.
struct Scale {
  std::string content;
  int part = 0;  ///< 1, 2, ... if the content's design is disconnected; otherwise 0
  std::size_t observer_count = 0;
  bool ml_estimate_exists = true;
  std::string prior;     ///< "none", "normal", "pwcmp" or "pseudo"
  std::string interval;  ///< a short description of how the intervals were computed
  std::size_t prior_resample_count = 0;
  std::vector<ScaledStimulus> stimuli;
  std::vector<ScoreDifference> differences;

  /// Returns the content's name, with the part number if it has several parts.
  [[nodiscard]] std::string format_name() const;
};

struct ObserverConsistency {
  std::string observer;
  double circular_triads = 0;
  double zeta = 0;  ///< 1 with no circular triad, 0 with the maximum number
};

struct ChoiceAgreement {
  std::size_t observer_count = 0;
  double u = 0, chi2 = 0, df = 0, p = 0;
};

struct ChoiceScale : Scale {
  std::size_t comparison_count = 0, compared_pair_count = 0, unanimous_pair_count = 0;
  std::vector<double> wins;  ///< [i * stimuli.size() + j]: times i was preferred to j
  double deviance = 0, deviance_df = 0;
  double pwcmp_objective = std::numeric_limits<double>::quiet_NaN();
  std::optional<ChoiceAgreement> agreement;      ///< Kendall's, among those who judged each pair once
  std::vector<ObserverConsistency> consistency;  ///< for the same observers
};

/// How often the first or left stimulus won, against what the scores predict.
struct SideBias {
  std::size_t trial_count = 0, a_wins = 0;
  double expected_a_wins = 0;
  double p = std::numeric_limits<double>::quiet_NaN();
};

struct ChoiceObserver {
  std::string observer;
  double log10_likelihood = std::numeric_limits<double>::quiet_NaN();  ///< per pair, under the others' scale
  double outlier_score = std::numeric_limits<double>::quiet_NaN();
  bool flagged = false;  ///< the outlier score exceeds 1.5; flagged observers are not removed
  SideBias side;
};

struct ChoiceResults {
  static constexpr std::string_view kind_name = "choices";

  std::string model;
  std::string unit;       ///< for an axis: "JOD" or "log strength"
  std::string formula;    ///< a sentence
  double lapse_rate = 0;  ///< the fraction of random answers that the model assumes
  std::vector<ChoiceScale> scales;
  std::vector<ChoiceObserver> observers;
  SideBias side;
  std::vector<std::string> notes;  ///< whole sentences that belong beside the figures, and name no observer
  std::vector<ObserverNote> observer_notes;
};

/// Throws InputError if `options` are incompatible.
ChoiceResults analyze_choices(const std::vector<Choice>& choices, const Context& context,
                              const ChoiceOptions& options = {});

}  // namespace meshjury::results
