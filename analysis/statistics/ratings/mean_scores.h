#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/ratings/votes.h"

namespace meshjury::statistics {

struct MeanScore {
  Estimate estimate;               ///< n, sd and the interval count observers, however often each voted
  std::size_t vote_count = 0;      ///< including repetitions
  double sd_of_votes = undefined;  ///< including repetitions
};

/// Returns the mean of one stimulus's votes. If all observers voted equally often, the interval is Student's for the
/// per-observer means; otherwise it is the cluster-robust form.
MeanScore compute_mean_score(std::span<const Vote> votes);
std::vector<MeanScore> compute_mean_scores(const Votes& votes);

/// Returns ACR-HR's differential votes: vote - the same observer's mean vote for the reference + `scale_max`.
/// `references` gives each stimulus's reference. A vote is dropped if its observer did not rate the reference. With
/// `crush`, which suits only five grades, a result x above 5 becomes 7 x / (2 + x).
Votes compute_differential_votes(const Votes& votes, std::span<const std::optional<std::uint32_t>> references,
                                 double scale_max, bool crush);

/// Returns each observer's mean and sd of (vote - the stimulus's mean), after P.913 12.4. n counts votes.
std::vector<Estimate> compute_observer_biases(const Votes& votes);

Votes remove_biases(Votes votes, std::span<const Estimate> biases);

}  // namespace meshjury::statistics
