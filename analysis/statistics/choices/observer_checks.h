#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "analysis/statistics/choices/paired.h"

namespace meshjury::statistics {

/// Returns whether `pairs` holds every pair of stimuli, each judged once and none tied, as Kendall's coefficients
/// require.
bool is_complete_round_robin(std::size_t stimulus_count, std::span<const PairCount> pairs);

struct KendallConsistency {
  double circular_triads = 0;
  double zeta = 0;
};

/// Returns the consistency of one round robin (Kendall and Babington Smith 1940). zeta is NaN for fewer than three
/// stimuli.
KendallConsistency compute_kendall_consistency(std::size_t stimulus_count, std::span<const PairCount> pairs);

struct KendallAgreement {
  double u = 0, chi2 = 0, df = 0, p = 0;
};

/// Returns the agreement, without continuity correction. `pairs` is the sum of one round robin by each of two or more
/// observers. The test needs three observers.
KendallAgreement compute_kendall_agreement(std::size_t observer_count, std::span<const PairCount> pairs);

/// Returns, for each observer, the log10 likelihood of their pair counts under the scale fitted to all other observers
/// with pwcmp's prior. The weak prior is used if that fit has no finite optimum or `use_weak_prior` is set.
std::vector<double> compute_leave_one_out_log10_likelihoods(const PairedPanel& panel, bool use_weak_prior);

/// Returns each value's distance below the first quartile in interquartile ranges (at least 0), or NaN if the quartiles
/// are equal.
std::vector<double> compute_outlier_scores(std::span<const double> log_likelihoods);

}  // namespace meshjury::statistics
