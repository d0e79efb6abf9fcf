#include "src/workflows/reporting/procedure_sections.h"

#include <algorithm>
#include <format>

#include "analysis/report/plots/chart.h"
#include "core/text.h"
#include "experiment/model/method.h"
#include "experiment/storage/check_summaries.h"
#include "experiment/storage/timing_summaries.h"

namespace meshjury::reporting {
namespace {

Cell make_optional_cell(std::optional<double> number) { return number ? Cell(*number) : Cell(); }

Cell make_count_cell(std::size_t count) { return static_cast<double>(count); }

void sort_by_observer(std::vector<std::vector<Cell>>& rows) {
  std::stable_sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) {
    return is_naturally_less(format_cell(a[0]), format_cell(b[0]));
  });
}

report::Figure build_timing_figure(const experiment::Database& database, bool has_observer_ids) {
  report::Panel errors{"Largest error in the length of a showing",
                       {.label = "Trial", .integer_ticks = true},
                       {"Milliseconds", {0, 20}},
                       {{}}};
  report::Panel drops{"Dropped frames", errors.x, {"Per cent", {0, 1}}, {{}}};
  for (const experiment::TrialTiming& trial : experiment::query_trial_timings(database)) {
    const auto add_point = [&](report::Panel& panel, std::optional<double> value) {
      if (!value) return;
      panel.series[0].points.push_back(
          {.x = static_cast<double>(trial.position), .y = *value, .name = has_observer_ids ? trial.observer : ""});
    };
    add_point(errors, trial.max_error_ms);
    add_point(drops, trial.dropped_percent);
  }
  std::vector<report::Panel> panels{errors, drops};
  std::erase_if(panels, [](const report::Panel& panel) { return panel.series[0].points.empty(); });
  return {"timing", "Timing of each trial of each observer, as software estimates.",
          report::draw_chart(panels, {.same_y = false})};
}

report::Table make_timing_table(const experiment::Database& database, bool has_observer_ids) {
  report::Table table{
      "timing",
      std::format("Each {} timing, as software estimates.", has_observer_ids ? "sitting's display and" : "display's"),
      {has_observer_ids ? "Observer" : "Sittings", "Monitor", "Nominal Hz", "Measured Hz", "Vsync", "Trials", "Frames",
       "Dropped", "Largest error (ms)", "Interrupted", "Delayed"}};
  const auto grouping =
      has_observer_ids ? experiment::TimingGrouping::by_sitting : experiment::TimingGrouping::by_display;
  for (const experiment::DisplayTiming& timing : experiment::query_display_timings(database, grouping)) {
    table.rows.push_back({has_observer_ids ? Cell(timing.observer) : make_count_cell(timing.sitting_count),
                          timing.monitor.empty() ? Cell() : Cell(timing.monitor), make_optional_cell(timing.nominal_hz),
                          make_optional_cell(timing.measured_hz), std::string(timing.has_vsync ? "yes" : "no"),
                          make_count_cell(timing.trial_count), make_optional_cell(timing.frame_count),
                          make_optional_cell(timing.dropped_frame_count), make_optional_cell(timing.max_error_ms),
                          make_count_cell(timing.interrupted_count), make_count_cell(timing.delayed_count)});
  }
  if (has_observer_ids) sort_by_observer(table.rows);
  return table;
}

}  // namespace

report::Section build_check_section(const experiment::Database& database, const experiment::Protocol& protocol,
                                    const std::optional<Pseudonyms>& pseudonyms) {
  report::Section section{"Check trials"};
  if (!experiment::has_check_trials(database)) return section;
  const statistics::AnalysisKind kind = protocol.method->traits.kind;
  report::Table table{
      "checks",
      "Check trials, which count towards no score. A reference check shows the reference as the stimulus, so it "
      "should get the best score. A repeat shows a scored trial again, so it should get the same answer. Only the "
      "automatic screening takes them into account.",
      {"Observer", "Reference checks", "Their mean score", "Repeats",
       kind == statistics::AnalysisKind::choices    ? "Share reversed"
       : kind == statistics::AnalysisKind::rankings ? "Mean change in rank"
                                                    : "Mean change in score"}};
  for (const experiment::CheckSummary& summary : experiment::summarize_check_trials(database, *protocol.method)) {
    table.rows.push_back({pseudonyms ? pseudonyms->at(summary.observer) : summary.observer,
                          make_count_cell(summary.reference_check_count),
                          make_optional_cell(summary.mean_reference_score), make_count_cell(summary.repeat_count),
                          make_optional_cell(summary.mean_repeat_change)});
  }
  sort_by_observer(table.rows);
  for (const std::ptrdiff_t count_column : {3, 1}) {
    if (std::ranges::any_of(table.rows, [&](const auto& row) { return std::get<double>(row[count_column]) > 0; }))
      continue;
    table.columns.erase(table.columns.begin() + count_column, table.columns.begin() + count_column + 2);
    for (auto& row : table.rows) row.erase(row.begin() + count_column, row.begin() + count_column + 2);
  }
  section.add_block(std::move(table));
  return section;
}

report::Section build_timing_section(const experiment::Database& database, bool has_observer_ids,
                                     std::vector<std::string>& warnings) {
  report::Section section{"Timing"};
  if (database.get_kind() == experiment::StudyKind::simulated) return section;
  const experiment::TimingTotals totals = experiment::query_timing_totals(database);
  report::Paragraph text;
  text.append_text(
      "All times are software estimates, taken when frames were handed to the display. Only a photodiode can tell when "
      "the light changed.");
  text.append_text(std::format("Frames were dropped in {} of {} ({} of {} frames).", totals.trials_with_drops_count,
                               format_count(totals.trial_count, "trial"), totals.dropped_frame_count,
                               totals.scheduled_frame_count));
  if (const auto error_ms = totals.max_error_ms) {
    text.append_text(std::format(
        "The length of a showing was off by at most {:.0f} ms, leaving out interrupted trials.", *error_ms));
  }
  text.append_text(std::format("Trials interrupted: {}; delayed by loading: {}; timed out: {}.",
                               totals.interrupted_count, totals.delayed_count, totals.timed_out_count));
  section.add_block(text);
  const double dropped_fraction =
      static_cast<double>(totals.dropped_frame_count) / static_cast<double>(totals.scheduled_frame_count);
  const double worst_ms = totals.max_error_ms.value_or(0);
  if (dropped_fraction > 0.01 || worst_ms > 100) {
    warnings.push_back(std::format(
        "By software estimates, {:.1f}% of the frames were dropped and a showing was off by up to {:.0f} ms.",
        100 * dropped_fraction, worst_ms));
  }
  section.add_block(build_timing_figure(database, has_observer_ids));
  section.add_block(make_timing_table(database, has_observer_ids));
  return section;
}

}  // namespace meshjury::reporting
