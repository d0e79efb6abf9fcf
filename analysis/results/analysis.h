#pragma once

// The result of `analyze_responses`, from which the terminal text, the JSON and the report are all produced. NaN means
// undefined.

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analysis/results/choices.h"
#include "analysis/results/naming.h"
#include "analysis/results/observer_groups.h"
#include "analysis/results/preferences.h"
#include "analysis/results/rankings.h"
#include "analysis/results/ratings.h"
#include "analysis/results/thresholds.h"
#include "analysis/results/traces.h"
#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/method_traits.h"
#include "analysis/statistics/screening/verdict.h"
#include "analysis/tables/table.h"

namespace meshjury::results {

using statistics::Estimate;
using statistics::undefined;

using statistics::AnalysisKind;
using statistics::MethodDescription;

struct ScoreDescription {
  std::string name;              ///< short, for an axis: "MOS", "DSCQS difference", "JOD"
  std::string formula;           ///< "mean over observers of (mark for the reference - mark for the stimulus)"
  double min_score = undefined;  ///< NaN where there is no bound, or none is known
  double max_score = undefined;
  bool higher_is_better = true;
  bool common_origin = true;  ///< false if scores of different contents cannot be compared or pooled
  std::string interval;       ///< how the 95% intervals were computed: "Student's t over observers"
};

struct StimulusResult {
  std::string stimulus;  ///< in choices and rankings, unique only within its content
  std::string content;   ///< empty if the table names none
  bool is_reference = false;
  std::vector<std::string> levels;  ///< one for each of Analysis::factors; empty where the factor does not apply
  Estimate estimate;                ///< after screening
};

struct ObserverResult {
  std::string observer;
  std::size_t response_count = 0;
  bool rejected = false;
  std::string reason;  ///< the reason for rejection, with the statistics
};

/// The stimuli of one content, factor level or condition.
struct Group {
  std::string name;
  std::vector<std::string> levels;   ///< for a condition, one for each of Analysis::factors
  std::vector<std::size_t> members;  ///< indices into Analysis::stimuli
  Estimate estimate;
};

struct Difference {
  std::size_t a = 0;  ///< indices into Grouping::groups
  std::size_t b = 0;
  Estimate estimate;  ///< a minus b; its interval is not corrected for multiple comparisons
  double p = undefined;
  double p_holm = undefined;

  [[nodiscard]] bool is_significant() const { return p_holm < 0.05; }
};

struct Grouping {
  /// A condition is a combination of all factors' levels. Stimuli are grouped singly only if few, or on request.
  enum class By { content, factor, condition, stimulus };

  By by = By::content;
  std::string name;                     ///< "content", the factor's name, "condition" or "stimulus"
  std::vector<Group> groups;            ///< in natural order of their names, numbers by value
  std::vector<Difference> differences;  ///< empty if not tested, as when there are too many groups
  std::string test;                     ///< how the differences were tested

  /// Whether the groups have the same contents and other settings: as they are, after Group::members was restricted to
  /// those that all share, or not at all. Unmatched groups are not tested.
  enum class Basis { balanced, shared_subset, unmatched } basis = Basis::balanced;

  [[nodiscard]] bool was_tested() const;
};

/// The results that are specific to one kind of responses.
using Details =
    std::variant<RatingDetails, TraceDetails, NamingDetails, ChoiceResults, RankingResults, ThresholdResults>;

struct FactorEffects;

struct Analysis {
  std::string source;        ///< the input's name
  MethodDescription method;  ///< has no name if the table does not say
  bool simulated = false;
  bool pilot = false;
  std::string model;
  std::string screening = "none";
  std::size_t response_count = 0;
  ScoreDescription score;

  std::vector<std::string> factors;
  std::vector<StimulusResult> stimuli;
  std::vector<ObserverResult> observers;
  std::vector<Grouping> groupings;
  std::shared_ptr<const FactorEffects> factor_effects;  ///< null unless these are ratings with a factor that varies
  std::vector<LevelPreference> preferences;             ///< for choices and rankings with factors

  /// Complete sentences that must be shown with the results: what was assumed, omitted or could not be determined.
  std::vector<std::string> notes;
  std::vector<ObserverNote> observer_notes;  ///< those that name observers, which must not be among `notes`

  Details details;

  TextByObserver exclusions;         ///< the reasons of the observers whom the researcher excluded; not in `observers`
  TextByObserver eyesight_failures;  ///< the failed answers of the observers who are not excluded
  std::optional<ObserverGroups> observer_groups;

  template <typename Kind>
  [[nodiscard]] bool has_details() const {
    return std::holds_alternative<Kind>(details);
  }
  /// Requires has_details<Kind>().
  template <typename Kind>
  [[nodiscard]] const Kind& get_details() const {
    return std::get<Kind>(details);
  }

  /// Returns the score of each element of `stimuli`.
  [[nodiscard]] std::vector<double> get_scores() const;
  /// Returns the scales in the order of `stimuli`. The result is empty unless the responses are choices or rankings.
  [[nodiscard]] std::vector<const Scale*> get_scales() const;
  [[nodiscard]] std::size_t count_rejected_observers() const;
};

/// What a protocol says about a stimulus.
struct KnownStimulus {
  std::string id;
  std::string content;
  bool is_reference = false;
  std::vector<std::pair<std::string, std::string>> factors;  ///< name and level
};

/// An empty or unset option gets the default for the table's kind and method.
struct Options {
  std::string method;
  std::string model;
  std::string screening;
  std::optional<bool> higher_is_better;
  std::vector<double> scale;           ///< minimum and maximum vote
  std::optional<double> threshold;     ///< threshold of the correlation and p913 screenings
  bool crush = false;                  ///< compress differential votes above the scale's maximum
  bool all_pairs = false;              ///< test every pair of stimuli or groups, however many
  std::optional<double> half_width;    ///< target half-width, for the required observer count
  std::optional<double> difference;    ///< difference to detect, for the required observer count
  ChoiceOptions choices;               ///< for choices and rankings; `model` above overrides its model
  std::vector<KnownStimulus> stimuli;  ///< from the protocol, if there is one

  /// The outcomes of a database's check trials, by observer id.
  std::map<std::string, statistics::CheckTally> check_tallies;

  /// The methods that `method`, a table's column "method" or its layout can select.
  std::vector<MethodDescription> known_methods;

  // A database states these three, and a table has columns for them.
  std::optional<MethodDescription> stored_method;
  bool simulated = false;
  bool pilot = false;

  ObserverOptions observers;  ///< applied by analyze_included_responses
};

inline constexpr Setting method_setting{"method"};
inline constexpr Setting model_setting{"model"};
inline constexpr Setting screening_setting{"screening"};
inline constexpr Setting direction_setting{"direction"};
inline constexpr Setting scale_setting{"scale"};
inline constexpr Setting threshold_setting{"threshold"};
inline constexpr Setting crush_setting{"crush"};
inline constexpr Setting all_pairs_setting{"all_pairs"};

/// Returns whether `table` holds observers' responses, rather than scores that were computed from them.
bool has_responses(const tables::Table& table);

/// Detects the kind of responses from the columns and analyses them. Throws InputError if `table` or `options` is
/// invalid.
Analysis analyze_responses(const tables::Table& table, const Options& options = {});

}  // namespace meshjury::results
