#pragma once

// Observer screening, modelled on BT.500 Annex 1 and P.913 Annex A.

#include <cstddef>
#include <vector>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/ratings/votes.h"

namespace meshjury::statistics {

/// BT.500's P and Q: an observer's votes at least 2 sd from the mean, or sqrt(20) sd where the kurtosis is not normal.
struct ExtremeVotes {
  std::size_t vote_count = 0;
  std::size_t above_count = 0;
  std::size_t below_count = 0;

  /// Returns whether more than `percent` of the votes are extreme, about equally often above and below the mean.
  [[nodiscard]] bool is_erratic(std::size_t percent) const;
};

struct KurtosisCounts {
  std::vector<ExtremeVotes> observers;
  std::size_t unanimous_presentation_count = 0;  ///< these add to no observer's extreme votes
};

/// Counts each observer's extreme votes. Each repetition of a stimulus is a separate presentation.
KurtosisCounts count_extreme_votes(const Votes& votes);

/// An observer's correlation with the means of the panel, themselves included. Both are undefined for fewer than three
/// stimuli, for a constant voter, and for someone who shares no stimulus with anybody.
struct PanelAgreement {
  double pearson = undefined;
  double spearman = undefined;
  bool constant_voter = false;  ///< all votes are equal, while the panel's means differ
};

std::vector<PanelAgreement> compute_panel_agreement(const Votes& votes);

struct CorrelationScreening {
  double mean_minus_sd = undefined;
  double threshold = undefined;
  std::vector<bool> rejected;
};

/// Keeps observers whose smaller correlation exceeds min(`max_threshold`, mean - sd), and those whose correlation is
/// undefined, except constant voters.
CorrelationScreening screen_by_correlation(const std::vector<PanelAgreement>& observers, double max_threshold);

struct Removal {
  std::size_t observer = 0;
  double pearson = undefined;  ///< at the time of removal; undefined for a constant voter
};

/// P.913 A.1: removes the observer with the lowest Pearson correlation while that is below `threshold`, recomputing the
/// means each time. Two observers always stay.
std::vector<Removal> screen_by_p913(const Votes& votes, double threshold);

}  // namespace meshjury::statistics
