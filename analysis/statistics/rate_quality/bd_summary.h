#pragma once

// Bjontegaard deltas for each content and their mean over contents, with 95% intervals.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "analysis/statistics/rate_quality/bd_rate.h"
#include "analysis/statistics/ratings/votes.h"

namespace meshjury::statistics {

struct RateStimulus {
  std::size_t stimulus = 0;  ///< index into the qualities
  double rate = 0;
};

struct ContentCurves {
  std::vector<RateStimulus> anchor, test;
};

/// Each stimulus's quality in bootstrap resamples of the observers. Empty for a metric.
struct ResampledScores {
  std::size_t observer_count = 0;
  std::vector<std::vector<double>> samples;  ///< [sample][stimulus]; NaN if no resampled observer rated the stimulus
};

/// Returns `scores` (one per stimulus), each moved by the change in its mean vote in each of `sample_count` resamples.
/// Empty for fewer than 2 observers. Costs `sample_count` passes over the votes; one result serves all comparisons.
ResampledScores resample_scores(const Votes& votes, std::span<const double> scores, std::size_t sample_count,
                                std::uint64_t seed);

struct ContentDelta {
  BdDelta delta;

  /// Over observers. Undefined for a metric, and if over a tenth of the resamples give no delta.
  double ci95_low = undefined;
  double ci95_high = undefined;
};

struct DeltaSummary {
  std::vector<ContentDelta> contents;

  /// The arithmetic mean over the `n` contents whose status is `ok`. Its interval is over contents and observers, or
  /// over the one of them of which there are several.
  Estimate overall;
};

struct BdSummary {
  DeltaSummary rate;  ///< in percent
  DeltaSummary quality;
};

/// `qualities` has one score or metric value per stimulus, NaN where there is none.
BdSummary summarize_bd(std::span<const ContentCurves> contents, std::span<const double> qualities,
                       bool higher_is_better, const ResampledScores& resampled = {});

}  // namespace meshjury::statistics
