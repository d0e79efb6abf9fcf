#include "analysis/statistics/rate_quality/bd_rate.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "analysis/statistics/rate_quality/pchip.h"

namespace meshjury::statistics {
namespace {

/// Replaces each run of knots that `must_merge` joins by its centroid (the pool-adjacent-violators algorithm).
template <typename MustMerge>
std::vector<CurveKnot> merge_adjacent_knots(std::span<const CurveKnot> knots, MustMerge must_merge) {
  std::vector<CurveKnot> merged;
  std::vector<double> counts;
  for (CurveKnot knot : knots) {
    double count = 1;
    while (!merged.empty() && must_merge(merged.back(), knot)) {
      count += counts.back();
      const double fraction = counts.back() / count;
      knot = {std::lerp(knot.x, merged.back().x, fraction), std::lerp(knot.y, merged.back().y, fraction)};
      merged.pop_back();
      counts.pop_back();
    }
    merged.push_back(knot);
    counts.push_back(count);
  }
  return merged;
}

/// Returns quality (y) against strictly increasing log rate (x).
std::vector<CurveKnot> make_quality_curve(std::span<const RatePoint> points) {
  std::vector<CurveKnot> knots;
  for (const auto [rate, quality] : points) {
    if (rate > 0 && std::isfinite(rate) && std::isfinite(quality)) knots.push_back({std::log(rate), quality});
  }
  std::ranges::sort(knots, {}, &CurveKnot::x);
  return merge_adjacent_knots(knots, [](CurveKnot left, CurveKnot right) { return left.x == right.x; });
}

/// Returns log rate (y) against strictly increasing quality (x), which is negated unless `higher_is_better`.
std::vector<CurveKnot> invert_quality_curve(std::vector<CurveKnot> knots, bool higher_is_better) {
  for (CurveKnot& knot : knots) knot = {higher_is_better ? knot.y : -knot.y, knot.x};
  // Equal means must merge whatever the order in which their votes were summed.
  return merge_adjacent_knots(
      knots, [](CurveKnot left, CurveKnot right) { return right.x - left.x <= 1e-12 * std::abs(left.x); });
}

BdDelta compute_mean_difference(std::span<const CurveKnot> anchor, std::span<const CurveKnot> test,
                                double min_overlap) {
  const double low = std::max(anchor.front().x, test.front().x);
  const double high = std::min(anchor.back().x, test.back().x);
  if (high <= low) return {.status = BdStatus::no_overlap, .overlap = 0};
  const double overlap = (high - low) / std::min(anchor.back().x - anchor.front().x, test.back().x - test.front().x);
  if (overlap < min_overlap) return {.status = BdStatus::insufficient_overlap, .overlap = overlap};
  return {BdStatus::ok, (integrate_pchip(test, low, high) - integrate_pchip(anchor, low, high)) / (high - low),
          overlap};
}

}  // namespace

BdDelta compute_bd_rate(std::span<const RatePoint> anchor, std::span<const RatePoint> test, bool higher_is_better,
                        double min_overlap) {
  const std::vector<CurveKnot> anchor_curve = make_quality_curve(anchor);
  const std::vector<CurveKnot> test_curve = make_quality_curve(test);
  if (anchor_curve.size() < 2 || test_curve.size() < 2) return {BdStatus::too_few_points};
  const std::vector<CurveKnot> anchor_inverse = invert_quality_curve(anchor_curve, higher_is_better);
  const std::vector<CurveKnot> test_inverse = invert_quality_curve(test_curve, higher_is_better);
  if (anchor_inverse.size() < 2 || test_inverse.size() < 2) return {BdStatus::not_increasing};
  BdDelta delta = compute_mean_difference(anchor_inverse, test_inverse, min_overlap);
  delta.value = 100 * std::expm1(delta.value);
  delta.merged_point_count = anchor_curve.size() + test_curve.size() - anchor_inverse.size() - test_inverse.size();
  return delta;
}

BdDelta compute_bd_quality(std::span<const RatePoint> anchor, std::span<const RatePoint> test, double min_overlap) {
  const std::vector<CurveKnot> anchor_curve = make_quality_curve(anchor);
  const std::vector<CurveKnot> test_curve = make_quality_curve(test);
  if (anchor_curve.size() < 2 || test_curve.size() < 2) return {BdStatus::too_few_points};
  return compute_mean_difference(anchor_curve, test_curve, min_overlap);
}

}  // namespace meshjury::statistics
