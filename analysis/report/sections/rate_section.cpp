#include "analysis/report/sections/rate_section.h"

#include <algorithm>
#include <cstddef>
#include <format>
#include <string>
#include <utility>
#include <vector>

#include "analysis/report/output/rate_output.h"
#include "analysis/report/plots/chart.h"
#include "analysis/report/sections/scores.h"
#include "core/text.h"

namespace meshjury::report {
namespace {

Panel make_rate_panel(const Analysis& analysis, const results::RateQuality& rate_quality, std::size_t content) {
  Panel panel{.title = rate_quality.contents[content],
              .x = {.label = std::format("Rate ({})", rate_quality.unit), .logarithmic = true},
              .y = make_score_axis(analysis)};
  for (std::size_t k = 0; k < rate_quality.curve_names.size(); ++k) {
    const results::RateCurve& curve = rate_quality.curves[content][k];
    if (curve.empty()) continue;
    // Without a curve factor, the points of several factors' levels may belong to different codecs.
    const bool is_joined = !rate_quality.curve_factor.empty() || analysis.factors.size() < 2;
    Series series{.name = rate_quality.curve_names[k],
                  .style = is_joined ? Series::Style::joined : Series::Style::points};
    series.points.reserve(curve.size());
    for (const auto [stimulus, rate] : curve) {
      const results::StimulusResult& result = analysis.stimuli[stimulus];
      series.points.push_back(
          {rate, result.estimate.score, result.estimate.ci95_low, result.estimate.ci95_high, result.stimulus});
    }
    panel.series.push_back(std::move(series));
  }
  return panel;
}

void add_rate_figures(Section& section, const Analysis& analysis, const results::RateQuality& rate_quality) {
  constexpr std::size_t max_figure_count = 10;
  const std::size_t shown_count = std::min(rate_quality.contents.size(), max_figure_count * max_panels);
  std::vector<Panel> panels;
  panels.reserve(shown_count);
  for (std::size_t c = 0; c < shown_count; ++c) panels.push_back(make_rate_panel(analysis, rate_quality, c));
  assign_series_styles(panels);
  for (std::size_t first = 0; first < shown_count; first += max_panels) {
    const std::size_t end = std::min(first + max_panels, shown_count);
    const std::vector<Panel> shown(panels.begin() + static_cast<std::ptrdiff_t>(first),
                                   panels.begin() + static_cast<std::ptrdiff_t>(end));
    section.add_block(
        Figure{first == 0 ? std::string("rate-quality") : std::format("rate-quality-{}", first / max_panels + 1),
               std::format("{} against rate for each content, with 95% intervals. The rate axis is logarithmic.{}",
                           analysis.score.name,
                           end == shown_count ? format_truncation_note(shown_count, rate_quality.contents.size()) : ""),
               draw_chart(shown, {.max_columns = shown.size() == 2 || shown.size() == 4 ? 2U : 3U,
                                  .legend_title = rate_quality.curve_factor})});
  }
}

Table make_bd_page_table(std::string name, std::string caption, TextTable cells) {
  Table table{std::move(name), std::move(caption)};
  table.columns.reserve(cells.columns.size());
  for (std::string& title : cells.columns) table.columns.emplace_back(std::move(title));
  table.rows = std::move(cells.rows);
  return table;
}

TextTable make_rate_point_table(const Analysis& analysis, const results::RateQuality& rate_quality) {
  TextTable table{{"stimulus", "content", "curve", "rate", "unit", "score", "ci95_low", "ci95_high"}};
  for (const std::vector<results::RateCurve>& curves : rate_quality.curves) {
    for (std::size_t k = 0; k < curves.size(); ++k) {
      for (const auto [stimulus, rate] : curves[k]) {
        const results::StimulusResult& result = analysis.stimuli[stimulus];
        table.rows.push_back({result.stimulus, result.content, rate_quality.curve_names[k], rate, rate_quality.unit,
                              result.estimate.score, result.estimate.ci95_low, result.estimate.ci95_high});
      }
    }
  }
  return table;
}

}  // namespace

void add_rate_quality(Page& page, const Analysis& analysis, const results::RateQuality& rate_quality) {
  const std::string method = describe_rate_method(rate_quality);
  page.sections.back().append_text(method);
  page.methods_text += "\n\n" + method;

  if (const std::vector<std::string> sentences = format_bd_sentences(rate_quality); !sentences.empty()) {
    page.findings.front().details.emplace_back("This compares quality only, and does not allow for the rate.");
    page.findings.insert(page.findings.begin() + 1,
                         {"Which needs the lower rate?", sentences.front(), {sentences.begin() + 1, sentences.end()}});
  }

  Section section{"Rate and quality"};
  section.append_text(method);
  section.append_text(join_strings(rate_quality.notes, " "));
  add_rate_figures(section, analysis, rate_quality);
  section.add_block(make_bd_page_table(
      "bd-rate", "BD-rate, as the mean over the contents that have one. A negative value is a saving over the anchor.",
      make_bd_mean_table(rate_quality)));
  section.add_block(make_bd_page_table(
      "bd-rate-by-content",
      "BD-rate for each content. Adjacent points whose quality does not improve with rate are merged.",
      make_bd_content_table(rate_quality, true)));
  page.sections.insert(page.sections.begin() + 1, std::move(section));
  page.data_files.emplace_back("rates.csv", make_rate_point_table(analysis, rate_quality));
}

}  // namespace meshjury::report
