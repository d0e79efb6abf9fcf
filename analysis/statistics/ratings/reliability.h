#pragma once

#include <cstddef>
#include <span>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/ratings/mean_scores.h"

namespace meshjury::statistics {

/// Intraclass correlations (Shrout and Fleiss 1979), for one observer and for the mean of all k.
struct Reliability {
  std::size_t complete_stimulus_count = 0;  ///< stimuli that every observer rated; the others are ignored
  double icc1_1 = undefined;
  double icc2_1 = undefined;
  double icc3_1 = undefined;
  double icc1_k = undefined;
  double icc2_k = undefined;
  double icc3_k = undefined;  ///< also Cronbach's alpha
};

/// Returns the intraclass correlations. Repetitions are averaged, and observers without votes are ignored.
Reliability compute_reliability(const Votes& votes);

/// Returns the a of the SOS hypothesis (Hossfeld, Schatz and Egger 2011): variance = a (MOS - scale_min) (scale_max -
/// MOS).
double compute_sos_parameter(std::span<const MeanScore> scores, double scale_min, double scale_max);

/// The counts are 0 if the votes have no variance.
struct RequiredObserverCounts {
  double pooled_sd = undefined;
  double half_width = undefined;
  std::size_t count_for_half_width = 0;  ///< observers needed for a 95% interval of `half_width`
  double difference = undefined;
  std::size_t count_for_difference = 0;  ///< observers in each of two groups to detect `difference` with 80% power
};

RequiredObserverCounts compute_required_observer_counts(double pooled_sd, double half_width, double difference);

/// Returns the square root of the mean variance, over the scores that have a variance.
double compute_pooled_sd(std::span<const MeanScore> scores);

}  // namespace meshjury::statistics
