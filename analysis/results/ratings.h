#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/ratings/reliability.h"
#include "analysis/statistics/ratings/votes.h"
#include "analysis/tables/table.h"

namespace meshjury::results {

using statistics::Estimate;
using statistics::undefined;

struct Analysis;
struct Options;

struct RatedStimulus {
  Estimate before_screening;
  std::size_t vote_count = 0;         ///< after screening, including repetitions
  double sd_of_votes = undefined;     ///< after screening, including repetitions
  double standard_error = undefined;  ///< of the score
  double ci95_student = undefined;    ///< the unadjusted half-width; under p910, Annex E's from 15 observers
  double ci95_annex_e = undefined;    ///< p910 only: the half-width as Annex E gives it
  double ci95_joint = undefined;      ///< p910 only: the half-width from the observers' inconsistencies
};

struct Rater {
  Estimate bias;               ///< mean offset from the panel's votes; under p910, the model's bias
  Estimate inconsistency;      ///< the sd of their votes about score + bias
  double pearson = undefined;  ///< correlation with the entire panel's means; not computed under p910 without screening
  double spearman = undefined;
  std::size_t above_count = 0;  ///< BT.500's P and Q, if the kurtosis rule was applied
  std::size_t below_count = 0;
  std::size_t rejected_in_round = 0;  ///< under p913 screening, from 1
  double pearson_when_rejected = undefined;
};

struct RatingDetails {
  static constexpr std::string_view kind_name = "ratings";

  statistics::Votes votes;       ///< raw votes of all observers, indexed as Analysis::stimuli and ::observers
  double scale_min = undefined;  ///< minimum of the voting scale; NaN if unknown
  double scale_max = undefined;
  std::vector<RatedStimulus> stimuli;  ///< parallel to Analysis::stimuli
  std::vector<Rater> observers;        ///< parallel to Analysis::observers
  double overall_mean = undefined;     ///< mean of the stimuli's scores

  std::string screening_rule;  ///< a sentence; empty without screening
  double screening_threshold = undefined;
  double correlation_mean_minus_sd = undefined;
  std::size_t unanimous_presentation_count = 0;
  std::size_t p910_iteration_count = 0;

  // These are computed from the votes of the observers who were not rejected.
  double sos_a = undefined;
  statistics::Reliability reliability;
  statistics::RequiredObserverCounts required_observer_counts;
};

/// Fills in the members of `analysis` that depend on its kind: model, screening, score, stimuli, observers, groupings
/// and details.
void analyze_ratings(const tables::Table& table, const Options& options, Analysis& analysis);

}  // namespace meshjury::results
