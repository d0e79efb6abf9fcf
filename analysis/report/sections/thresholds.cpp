#include "analysis/results/thresholds.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "analysis/report/plots/chart.h"
#include "analysis/report/plots/text_format.h"
#include "analysis/report/sections/scores.h"
#include "analysis/report/sections/section_builders.h"

namespace meshjury::report {
namespace {

std::string format_threshold(const results::Threshold& threshold) {
  if (std::isnan(threshold.level)) return "not determined";
  return format_estimate({0, threshold.level, 0, threshold.ci95_low, threshold.ci95_high},
                         choose_decimal_count(threshold.level));
}

Panel make_psychometric_panel(const results::Threshold& threshold, const Axis& level_axis) {
  Series many_trials{"10 trials or more", 0};
  Series few_trials{"fewer trials", 0, Series::Style::points, {}, true};
  double low = HUGE_VAL;
  double high = 0;
  for (const auto& [level, trials, correct] : threshold.level_counts) {
    (trials >= 10 ? many_trials : few_trials)
        .points.push_back({.x = level,
                           .y = static_cast<double>(correct) / static_cast<double>(trials),
                           .name = std::format("{} of {}", correct, trials)});
    low = std::min(low, level);
    high = std::max(high, level);
  }
  Series curve{"Weibull fit", black, Series::Style::guide};
  for (int step = 0; step <= 80 && !std::isnan(threshold.level); ++step) {
    const double x = std::lerp(std::log10(low), std::log10(high), step / 80.0);
    curve.points.push_back({std::pow(10, x), threshold.curve(x)});
  }
  return {threshold.content,
          level_axis,
          {"Share correct", {0.4, 1}},
          {many_trials, few_trials, curve},
          format_threshold(threshold),
          {threshold.level},
          {0.75}};
}

Panel make_track_panel(const results::Threshold& panel_threshold, const std::vector<results::Threshold>& per_observer,
                       const Axis& level_axis) {
  Panel panel{panel_threshold.content, {.label = "Trial", .integer_ticks = true}, level_axis};
  panel.y_rules = {panel_threshold.level};
  for (const results::Threshold& observer_threshold : per_observer) {
    if (observer_threshold.content != panel_threshold.content || panel.series.size() == 30) continue;
    Series& track = panel.series.emplace_back(Series{"", neutral, Series::Style::line});
    for (const results::ThresholdTrial& trial : observer_threshold.track)
      track.points.push_back({static_cast<double>(track.points.size() + 1), trial.level});
  }
  return panel;
}

Table make_threshold_report_table(std::string name, std::string caption,
                                  const std::vector<results::Threshold>& thresholds) {
  Table table{std::move(name),
              std::move(caption),
              {"Content",
               "Observer",
               "Trials",
               {"Threshold", NumberFormat::significant},
               {"95% low", NumberFormat::significant},
               {"95% high", NumberFormat::significant},
               "Remark"}};
  for (const results::Threshold& row : thresholds) {
    table.rows.push_back({row.content, row.observer.empty() ? "all" : row.observer, make_count_cell(row.trial_count),
                          row.level, row.ci95_low, row.ci95_high, row.remark});
  }
  return table;
}

}  // namespace

Finding make_threshold_finding(const results::ThresholdResults& results) {
  Finding finding{"Just visible"};
  std::vector<double> levels;
  for (const results::Threshold& threshold : results.contents) {
    if (!std::isnan(threshold.level)) levels.push_back(threshold.level);
    if (finding.details.size() < 8)
      finding.details.push_back(threshold.content + ": " + format_threshold(threshold) + '.');
  }
  finding.answer = levels.empty()       ? "The answers place no threshold within the levels shown"
                   : levels.size() == 1 ? "At level " + format_significant(levels[0])
                                        : std::format("At levels from {} to {}, by content",
                                                      format_significant(std::ranges::min(levels)),
                                                      format_significant(std::ranges::max(levels)));
  return finding;
}

Section make_threshold_section(const results::ThresholdResults& results, const std::string& level_name) {
  const Axis level_axis{.label = level_name, .logarithmic = true};
  Section section{"Thresholds"};
  section.append_text(results.formula);
  std::vector<Panel> curves;
  std::vector<Panel> tracks;
  for (const results::Threshold& threshold : results.contents) {
    if (curves.size() == max_panels) break;
    curves.push_back(make_psychometric_panel(threshold, level_axis));
    tracks.push_back(make_track_panel(threshold, results.per_observer, level_axis));
  }
  const std::string truncation_note = format_truncation_note(max_panels, results.contents.size());
  section.add_block(Figure{
      "psychometric",
      "The panel's share of right answers at each level. The dashed lines meet at the threshold, where 75% are right." +
          truncation_note,
      draw_chart(curves)});
  section.add_block(make_threshold_report_table(
      "thresholds", "The panel's thresholds: the level that is told from the reference 75% of the time.",
      results.contents));
  section.add_block(
      Figure{"tracks",
             "The levels that each observer was shown, trial by trial, for up to 30 observers. The dashed line "
             "is the panel's threshold." +
                 truncation_note,
             draw_chart(tracks)});
  section.add_block(
      make_threshold_report_table("thresholds-by-observer", "Each observer's own thresholds.", results.per_observer));
  return section;
}

}  // namespace meshjury::report
