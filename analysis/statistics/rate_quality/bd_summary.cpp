// Percentile intervals are too narrow for a few contents or observers, so the intervals are Student's on the bootstrap
// variance. For a mean over contents that variance has the closed form s^2 / n, so only observers are resampled.

#include "analysis/statistics/rate_quality/bd_summary.h"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/basic/distributions.h"
#include "core/random.h"

namespace meshjury::statistics {
namespace {

std::vector<RatePoint> get_rate_points(std::span<const RateStimulus> curve, std::span<const double> qualities) {
  std::vector<RatePoint> points;
  points.reserve(curve.size());
  for (const auto [stimulus, rate] : curve) points.push_back({rate, qualities[stimulus]});
  return points;
}

/// Computes one kind of delta, and maps it to the scale on which its interval is symmetric.
struct DeltaMeasure {
  bool is_rate = false;
  bool higher_is_better = true;

  [[nodiscard]] BdDelta compute_delta(const ContentCurves& curves, std::span<const double> qualities,
                                      double min_overlap) const {
    const std::vector<RatePoint> anchor = get_rate_points(curves.anchor, qualities);
    const std::vector<RatePoint> test = get_rate_points(curves.test, qualities);
    return is_rate ? compute_bd_rate(anchor, test, higher_is_better, min_overlap)
                   : compute_bd_quality(anchor, test, min_overlap);
  }

  [[nodiscard]] double transform_value(double value) const { return is_rate ? std::log1p(value / 100) : value; }
  [[nodiscard]] double restore_value(double value) const { return is_rate ? 100 * std::expm1(value) : value; }

  /// Returns the derivative of `restore_value` where it yields `value`.
  [[nodiscard]] double get_derivative(double value) const { return is_rate ? 100 + value : 1; }
};

/// Returns the deviation of each resample's transformed delta from that of `value`; NaN where there is no delta.
std::vector<double> resample_deviations(const DeltaMeasure& measure, const ContentCurves& curves, double value,
                                        const ResampledScores& resampled) {
  std::vector<double> deviations;
  deviations.reserve(resampled.samples.size());
  for (const std::vector<double>& sample : resampled.samples) {
    deviations.push_back(measure.transform_value(measure.compute_delta(curves, sample, 0).value) -
                         measure.transform_value(value));
  }
  return deviations;
}

DeltaSummary summarize_deltas(const DeltaMeasure& measure, std::span<const ContentCurves> contents,
                              std::span<const double> qualities, const ResampledScores& resampled) {
  const std::size_t sample_count = resampled.samples.size();
  const double observer_df = resampled.observer_count - 1.0;
  const double panel_factor = (observer_df + 1) / observer_df;  // resamples vary less than new panels
  DeltaSummary summary;
  std::vector<double> values;
  std::vector<double> deviation_sums(sample_count);  // over contents, to first order, in the delta's unit
  double within_variance_sum = 0;
  for (const ContentCurves& curves : contents) {
    ContentDelta& content = summary.contents.emplace_back();
    content.delta = measure.compute_delta(curves, qualities, default_min_bd_overlap);
    if (content.delta.status != BdStatus::ok) continue;
    const double value = values.emplace_back(content.delta.value);
    std::vector<double> deviations = resample_deviations(measure, curves, value, resampled);
    for (std::size_t s = 0; s < sample_count; ++s) {
      if (!std::isnan(deviations[s])) deviation_sums[s] += measure.get_derivative(value) * deviations[s];
    }
    const std::size_t failure_count = std::erase_if(deviations, [](double deviation) { return std::isnan(deviation); });
    if (deviations.size() < 2) continue;
    within_variance_sum += std::pow(measure.get_derivative(value), 2) * compute_variance(deviations);
    if (10 * failure_count > sample_count) continue;
    const double half_width = get_t_975(observer_df) * std::sqrt(panel_factor * compute_variance(deviations));
    content.ci95_low = measure.restore_value(measure.transform_value(value) - half_width);
    content.ci95_high = measure.restore_value(measure.transform_value(value) + half_width);
  }

  Estimate& overall = summary.overall = estimate_mean(values);
  const double count = values.size();
  if (values.size() == 1) {
    const auto content = std::ranges::find(summary.contents, BdStatus::ok,
                                           [](const ContentDelta& candidate) { return candidate.delta.status; });
    overall.ci95_low = content->ci95_low;
    overall.ci95_high = content->ci95_high;
  }
  if (values.size() < 2) return summary;
  double half_width = overall.get_half_width();
  if (sample_count > 1) {
    // The variance between contents includes each content's own sampling error, but not the error that they share.
    const double observer_variance = panel_factor * compute_variance(deviation_sums) / (count * count);
    const double shared_variance =
        std::max(0.0, observer_variance - panel_factor * within_variance_sum / (count * count));
    half_width = std::max(std::hypot(half_width, get_t_975(observer_df) * std::sqrt(shared_variance)),
                          get_t_975(observer_df) * std::sqrt(observer_variance));
  }
  half_width /= measure.get_derivative(overall.score);
  overall.ci95_low = measure.restore_value(measure.transform_value(overall.score) - half_width);
  overall.ci95_high = measure.restore_value(measure.transform_value(overall.score) + half_width);
  return summary;
}

/// Returns each stimulus's mean vote with each observer counted `weights` times.
std::vector<double> compute_weighted_means(std::span<const std::span<const Vote>> stimuli,
                                           std::span<const double> weights) {
  std::vector<double> means(stimuli.size());
  for (std::size_t j = 0; j < stimuli.size(); ++j) {
    double sum = 0;
    double total_weight = 0;
    for (const Vote& vote : stimuli[j]) {
      sum += weights[vote.observer] * vote.score;
      total_weight += weights[vote.observer];
    }
    means[j] = total_weight > 0 ? sum / total_weight : undefined;
  }
  return means;
}

}  // namespace

ResampledScores resample_scores(const Votes& votes, std::span<const double> scores, std::size_t sample_count,
                                std::uint64_t seed) {
  std::vector<double> weights(votes.observer_count);
  for (const Vote& vote : votes.list) weights[vote.observer] = 1;
  std::vector<std::size_t> voters;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0) voters.push_back(i);
  }
  if (voters.size() < 2) return {};
  const std::vector<std::span<const Vote>> stimuli = group_by_stimulus(votes);
  const std::vector<double> means = compute_weighted_means(stimuli, weights);
  ResampledScores resampled{voters.size(), std::vector<std::vector<double>>(sample_count)};
  Random random(seed);
  for (std::vector<double>& sample : resampled.samples) {
    std::ranges::fill(weights, 0);
    for (std::size_t draw = 0; draw < voters.size(); ++draw) ++weights[voters[random.draw_index(voters.size())]];
    sample = compute_weighted_means(stimuli, weights);
    for (std::size_t j = 0; j < sample.size(); ++j) sample[j] += scores[j] - means[j];
  }
  return resampled;
}

BdSummary summarize_bd(std::span<const ContentCurves> contents, std::span<const double> qualities,
                       bool higher_is_better, const ResampledScores& resampled) {
  return {summarize_deltas({.is_rate = true, .higher_is_better = higher_is_better}, contents, qualities, resampled),
          summarize_deltas({.is_rate = false}, contents, qualities, resampled)};
}

}  // namespace meshjury::statistics
