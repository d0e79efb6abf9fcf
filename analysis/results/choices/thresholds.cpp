#include "analysis/results/thresholds.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>

#include "analysis/results/choices/scales.h"
#include "analysis/statistics/basic/descriptive.h"
#include "core/error.h"
#include "core/text.h"

namespace meshjury::results {
namespace {

using statistics::undefined;

/// Maps a level to its log10, with the sign chosen so that higher values are easier to detect.
struct LevelAxis {
  double sign = 1;
  double min_x = 0, max_x = 0;

  explicit LevelAxis(const std::vector<ThresholdTrial>& trials) : sign(trials.front().higher_is_worse ? 1 : -1) {
    const auto [min_trial, max_trial] =
        std::ranges::minmax(trials, {}, [&](const ThresholdTrial& trial) { return convert_to_x(trial.level); });
    min_x = convert_to_x(min_trial.level);
    max_x = convert_to_x(max_trial.level);
  }

  [[nodiscard]] double convert_to_x(double level) const { return sign * std::log10(level); }
  [[nodiscard]] double convert_to_level(double axis_position) const { return std::pow(10, sign * axis_position); }

  void assign_threshold(Threshold& threshold, const statistics::ThresholdFit& fit) const {
    threshold.level = convert_to_level(fit.x);
    threshold.ci95_low = convert_to_level(sign > 0 ? fit.low : fit.high);
    threshold.ci95_high = convert_to_level(sign > 0 ? fit.high : fit.low);
  }
};

struct FittedThreshold {
  Threshold threshold;
  statistics::ThresholdFit fit;
};

FittedThreshold fit_trials(const std::vector<ThresholdTrial>& trials, const LevelAxis& axis) {
  std::map<double, LevelResponseCounts> counts_by_level;
  for (const ThresholdTrial& trial : trials) {
    LevelResponseCounts& level_counts = counts_by_level[trial.level];
    level_counts = {trial.level, level_counts.trial_count + 1, level_counts.correct_count + (trial.correct ? 1 : 0)};
  }
  Threshold threshold{trials.front().content, "", trials.size(), undefined, undefined, undefined};
  threshold.curve.threshold = undefined;
  std::vector<statistics::LevelCount> counts;
  for (const auto& [level, level_counts] : counts_by_level) {
    threshold.level_counts.push_back(level_counts);
    counts.push_back({axis.convert_to_x(level), static_cast<double>(level_counts.correct_count),
                      static_cast<double>(level_counts.trial_count - level_counts.correct_count)});
  }
  if (axis.min_x == axis.max_x) {
    threshold.remark = "only one level was shown";
    return {threshold, {undefined}};
  }
  const statistics::ThresholdFit fit = statistics::fit_threshold(counts, axis.min_x, axis.max_x);
  if (fit.x < axis.min_x || std::ranges::all_of(trials, &ThresholdTrial::correct)) {
    threshold.remark = "even the faintest level shown was seen";
  } else if (fit.x > axis.max_x) {
    threshold.remark = "even the strongest level shown was not seen";
  } else {
    axis.assign_threshold(threshold, fit);
    threshold.curve =
        statistics::Weibull::make_at_75_percent(axis.sign * fit.x, axis.sign * fit.curve.slope, fit.curve.lapse);
  }
  return {threshold, fit};
}

/// Observers differ, so the panel's threshold is the mean of their individual thresholds, not a fit to their pooled
/// answers. Thresholds outside the range of levels count with their fitted value, since omitting them would bias the
/// mean towards the middle.
void add_content_thresholds(const std::vector<ThresholdTrial>& trials, ThresholdResults& results) {
  const LevelAxis axis(trials);
  std::map<std::string_view, std::vector<ThresholdTrial>> trials_by_observer;
  std::vector<std::string_view> observers;
  for (const ThresholdTrial& trial : trials) {
    trials_by_observer[trial.observer].push_back(trial);
    observers.emplace_back(trial.observer);
  }
  std::vector<double> positions;
  double squared_half_widths = 0;
  std::size_t beyond_count = 0;
  for (const std::string& observer : sort_unique_ids(std::move(observers))) {
    auto [threshold, fit] = fit_trials(trials_by_observer[observer], axis);
    positions.push_back(fit.x);
    squared_half_widths += std::pow((fit.high - fit.low) / 2, 2);
    if (!threshold.remark.empty()) ++beyond_count;
    threshold.observer = observer;
    threshold.track = std::move(trials_by_observer[observer]);
    results.per_observer.push_back(std::move(threshold));
  }
  auto [panel, pooled] = fit_trials(trials, axis);
  if (positions.size() == 1 && beyond_count == 0) panel.remark = "one observer: the interval is that person's own";
  if (positions.size() > 1 && axis.min_x < axis.max_x) {
    const statistics::Estimate mean = statistics::estimate_mean(positions);
    // The individual intervals give a lower bound on the half-width, in case observers agree by chance.
    const double half_width = std::max(mean.ci95_high - mean.score,
                                       0.85 * std::sqrt(squared_half_widths) / static_cast<double>(positions.size()));
    axis.assign_threshold(panel, {mean.score, mean.score - half_width, mean.score + half_width});
    panel.curve = statistics::Weibull::make_at_75_percent(axis.sign * mean.score, axis.sign * pooled.curve.slope,
                                                          pooled.curve.lapse);
    if (2 * beyond_count >= positions.size())
      panel.level = panel.ci95_low = panel.ci95_high = panel.curve.threshold = undefined;
    panel.remark = beyond_count == 0 ? ""
                                     : std::format("the levels do not enclose the threshold of {} of the {} observers",
                                                   beyond_count, positions.size());
  }
  results.contents.push_back(std::move(panel));
}

}  // namespace

ThresholdResults analyze_thresholds(const std::vector<ThresholdTrial>& trials) {
  if (trials.empty()) throw InputError("there is no trial to estimate a threshold from");
  ThresholdResults results{
      "The level at which 75% of answers are right, by a Weibull curve for each observer; the panel's is their "
      "geometric mean."};
  std::map<std::string_view, std::vector<ThresholdTrial>> trials_by_content;
  std::vector<std::string_view> contents;
  for (const ThresholdTrial& trial : trials) {
    trials_by_content[trial.content].push_back(trial);
    contents.emplace_back(trial.content);
  }
  for (const std::string& content : sort_unique_ids(std::move(contents))) {
    add_content_thresholds(trials_by_content[content], results);
    const Threshold& panel = results.contents.back();
    if (panel.remark.empty()) continue;
    results.notes.push_back(std::format("{}{}: {}.", std::isnan(panel.level) ? "No threshold for " : "Threshold for ",
                                        content.empty() ? "the panel" : content, panel.remark));
  }
  return results;
}

}  // namespace meshjury::results
