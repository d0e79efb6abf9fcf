#include "analysis/results/traces.h"

#include <algorithm>

#include "analysis/report/plots/chart.h"
#include "analysis/report/sections/scores.h"
#include "analysis/report/sections/section_builders.h"
#include "analysis/results/groupings.h"

namespace meshjury::report {
namespace {

Figure make_trace_figure(const Analysis& analysis) {
  constexpr std::size_t curves_per_panel = 4;
  constexpr std::size_t max_points = 240;
  std::vector<Panel> panels;
  std::vector<std::string> names;  // a version keeps its colour from content to content
  std::size_t shown_count = 0;
  for (RankedContent& content : rank_content_stimuli(analysis)) {
    std::ranges::sort(content.stimuli);
    for (std::size_t position = 0; position < content.stimuli.size(); ++position, ++shown_count) {
      if (position % curves_per_panel == 0) {
        if (panels.size() == max_panels) break;
        panels.push_back({content.name, {"Time (s)", {0}}, make_score_axis(analysis)});
      }
      const std::size_t i = content.stimuli[position];
      const std::string name = format_short_name(analysis.stimuli[i]);
      const auto palette_index = static_cast<PaletteIndex>(std::ranges::find(names, name) - names.begin());
      if (static_cast<std::size_t>(palette_index) == names.size()) names.push_back(name);
      Series curve{name, palette_index, Series::Style::line, {}, palette_index / 7 % 2 == 1};
      const std::vector<results::TracePoint>& points = analysis.get_details<results::TraceDetails>().stimuli[i].curve;
      for (std::size_t sample_index = 0; sample_index < points.size(); sample_index += 1 + points.size() / max_points) {
        const Estimate& estimate = points[sample_index].estimate;
        curve.points.push_back({points[sample_index].time_s, estimate.score, estimate.ci95_low, estimate.ci95_high});
      }
      panels.back().series.push_back(std::move(curve));
    }
  }
  // With more versions than distinct line styles, each curve gets a panel with its name as the title.
  if (names.size() > 14) {
    std::vector<Panel> single;
    for (Panel& panel : panels) {
      for (Series& curve : panel.series) {
        if (single.size() == 20) break;
        single.push_back(
            {panel.title + ' ' + curve.name, panel.x, panel.y, {{"", 0, curve.style, std::move(curve.points)}}});
      }
    }
    panels = std::move(single);
    shown_count = panels.size();
  }
  return {"traces",
          "The kept observers' mean slider position over time, with its 95% interval." +
              format_truncation_note(shown_count, analysis.stimuli.size(), "stimuli"),
          draw_chart(panels, {.max_columns = panels.size() > max_panels ? 4U : 3U, .single_panel_width = full_width})};
}

Figure make_cumulative_figure(const Analysis& analysis) {
  if (analysis.get_details<results::TraceDetails>().cumulative.empty()) return {};
  Series means{"means", 0, Series::Style::line};
  Series lows{"ends of their 95% intervals", neutral, Series::Style::line, {}, true};
  Series highs = lows;
  for (const results::CumulativeFraction& point : analysis.get_details<results::TraceDetails>().cumulative) {
    means.points.push_back({point.score, point.mean_fraction});
    lows.points.push_back({point.score, point.ci95_low_fraction});
    highs.points.push_back({point.score, point.ci95_high_fraction});
  }
  return {"cumulative", "The share of all 10 s segments that scored at most so much.",
          draw_chart(
              {{.x = make_score_axis(analysis), .y = {"Share of segments", {0, 1}}, .series = {means, lows, highs}}})};
}

}  // namespace

std::vector<Section> make_trace_sections(const Analysis& analysis) {
  const results::TraceDetails& details = analysis.get_details<results::TraceDetails>();
  Section over_time{"Over time"};
  over_time.add_block(make_trace_figure(analysis));
  over_time.add_block(make_cumulative_figure(analysis));
  Table segments{
      "segments", "Means over segments of 10 s. " + format_score_definition(analysis.score), {"Stimulus", "From (s)"}};
  segments.priority = Table::Priority::minor;
  add_estimate_columns(segments, analysis.score.name);
  const std::vector<std::string> names = results::make_unique_stimulus_names(analysis.stimuli);
  std::vector<Estimate> before;
  for (std::size_t i = 0; i < details.stimuli.size(); ++i) {
    before.push_back(details.stimuli[i].before_screening);
    for (const results::TracePoint& segment : details.stimuli[i].segments) {
      segments.rows.push_back({names[i], segment.time_s});
      add_estimate_cells(segments.rows.back(), segment.estimate);
    }
  }
  over_time.add_block(std::move(segments));

  Section observers{"Observers"};
  Table table{"observers",
              "Observers, with the segments in which they were far above (P) and far below (Q) the panel: as given, "
              "and after centring each observer on the panel's mean.",
              {"Observer", "Segments", "P", "Q", "P centred", "Q centred", "Rejected"}};
  for (std::size_t i = 0; i < details.observers.size(); ++i) {
    const results::TraceScreeningCounts& counts = details.observers[i];
    table.rows.push_back({analysis.observers[i].observer, make_count_cell(counts.segment_count),
                          make_count_cell(counts.above_count), make_count_cell(counts.below_count),
                          make_count_cell(counts.centred_above_count), make_count_cell(counts.centred_below_count),
                          analysis.observers[i].rejected ? "yes" : "no"});
    if (analysis.observers[i].rejected) table.bold.insert({{i, 0}, {i, 6}});
  }
  observers.add_block(std::move(table));
  add_screening_blocks(observers, analysis, before);
  return {std::move(over_time), std::move(observers)};
}

}  // namespace meshjury::report
