#pragma once

// Bjontegaard deltas between two rate-quality curves, by piecewise cubic interpolation over the logarithm of the rate.

#include <cstddef>
#include <span>

#include "analysis/statistics/basic/descriptive.h"

namespace meshjury::statistics {

/// A point is ignored unless `rate` is positive and both values are finite. Points of equal rate are averaged.
struct RatePoint {
  double rate = 0;
  double quality = 0;
};

enum class BdStatus {
  ok,
  too_few_points,  ///< a curve has fewer than 2 distinct rates
  not_increasing,  ///< a curve's quality does not improve with rate at all
  no_overlap,
  insufficient_overlap  ///< the overlap is below `min_overlap`
};

inline constexpr double default_min_bd_overlap = 0.25;

struct BdDelta {
  BdStatus status = BdStatus::too_few_points;
  double value = undefined;    ///< defined if `status` is `ok`
  double overlap = undefined;  ///< the common range as a fraction of the narrower curve's range

  /// Points of both curves that were merged with a neighbour because quality did not improve with rate.
  std::size_t merged_point_count = 0;
};

/// Returns the mean change in rate from `anchor` to `test` at equal quality, in percent; negative if `test` needs less.
/// Rate must be a function of quality, so adjacent points that violate monotonicity are merged (isotonic regression).
BdDelta compute_bd_rate(std::span<const RatePoint> anchor, std::span<const RatePoint> test, bool higher_is_better,
                        double min_overlap = default_min_bd_overlap);

/// Returns the mean of `test`'s quality minus `anchor`'s at equal rate. The curves need not be monotonic.
BdDelta compute_bd_quality(std::span<const RatePoint> anchor, std::span<const RatePoint> test,
                           double min_overlap = default_min_bd_overlap);

}  // namespace meshjury::statistics
