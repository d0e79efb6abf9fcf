#pragma once

// vote = score + observer's bias + observer's inconsistency x N(0, 1), fitted by alternating projection: Li, Bampis,
// Janowski and Katsavounidis 2020, which is P.910 Annex E.

#include <cstddef>
#include <vector>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/ratings/votes.h"

namespace meshjury::statistics {

/// The likelihood has no maximum: scores equal to one observer's votes give that observer an inconsistency of 0 and all
/// the weight. To avoid that degenerate solution, the first of these weightings that converges is used.
enum class Weighting {
  by_inconsistency,
  pooled_for_few_votes,  ///< observers below `min_votes_for_individual_weight` get the pooled weight
  equal
};

inline constexpr std::size_t min_votes_for_individual_weight = 20;

/// With fewer observers than this, Annex E's interval is too narrow, and a stimulus gets Student's.
inline constexpr std::size_t min_observers_for_annex_e_interval = 15;

struct ModelledStimulus {
  Estimate estimate;                ///< sd is that of the observers' residuals
  double ci95_annex_e = undefined;  ///< half-width, counting every vote as independent
  double ci95_joint = undefined;    ///< half-width, from the observers' inconsistencies
};

struct ObserverModel {
  std::vector<ModelledStimulus> stimuli;
  std::vector<Estimate> biases;  ///< their mean is 0; n counts votes
  std::vector<Estimate> inconsistencies;
  std::size_t iteration_count = 0;
  Weighting weighting = Weighting::by_inconsistency;
};

ObserverModel fit_observer_model(const Votes& votes);

/// Returns the chi-square interval of an `sd` computed from `vote_count` residuals. It is undefined for fewer than two.
Estimate estimate_inconsistency(double sd, std::size_t vote_count);

}  // namespace meshjury::statistics
