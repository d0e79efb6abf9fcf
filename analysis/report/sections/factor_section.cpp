#include "analysis/report/sections/factor_section.h"

#include <algorithm>
#include <format>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "analysis/report/output/factor_sentences.h"
#include "analysis/report/output/factor_tables.h"
#include "analysis/report/plots/chart.h"
#include "analysis/report/sections/level_curves.h"
#include "analysis/report/sections/scores.h"
#include "core/text.h"

namespace meshjury::report {
namespace {

namespace inference = statistics::factorial;

constexpr std::size_t max_interaction_series_count = 10;

struct PlottedFactor {
  OrderedFactor axis;
  bool is_ordered = false;
};

PlottedFactor make_plotted_factor(const Analysis& analysis, std::size_t factor) {
  if (auto ordered = find_ordered_factor(analysis, factor)) return {std::move(*ordered), true};
  PlottedFactor plotted{{factor}};
  for (const std::uint32_t level : analysis.factor_effects->design.factors[factor].levels)
    plotted.axis.levels.push_back(results::get_level_name(analysis, factor, level));
  return plotted;
}

// Plots `table` along the factor at `x_position` in its term, with a series for each level of its other factor, if any.
Panel make_model_mean_panel(const Analysis& analysis, const inference::MeanTable& table, std::size_t x_position,
                            const PlottedFactor& x_factor) {
  const bool is_interaction = table.term.size() == 2;
  const bool is_comparable =
      table.basis == inference::AverageBasis::full_grid || table.basis == inference::AverageBasis::matched_cells;
  std::map<std::uint32_t, Series> series_by_level;
  for (const auto& [levels, mean] : table.means) {
    const std::uint32_t series_level = is_interaction ? levels[1 - x_position] : 0;
    Series& series = series_by_level[series_level];
    if (is_interaction) series.name = results::get_level_name(analysis, table.term[1 - x_position], series_level);
    if (is_interaction || (x_factor.is_ordered && is_comparable)) series.style = Series::Style::joined;
    const std::string& level = results::get_level_name(analysis, x_factor.axis.index, levels[x_position]);
    series.points.push_back({get_level_coordinate(x_factor.axis, level), mean.value, mean.ci95_low, mean.ci95_high});
  }
  Panel panel{.x = {analysis.factors[x_factor.axis.index]}, .y = make_score_axis(analysis)};
  panel.y.included_values.clear();
  if (!is_comparable) panel.remark = describe_average_basis(table.basis);
  for (auto& [level, series] : series_by_level) {
    std::ranges::sort(series.points, {}, &DataPoint::x);
    panel.series.push_back(std::move(series));
  }
  fit_level_axis(panel, x_factor.axis);
  return panel;
}

std::size_t choose_effect_column_count(std::size_t panel_count) { return panel_count == 2 || panel_count == 4 ? 2 : 3; }

void add_main_effect_figure(Section& section, const Analysis& analysis) {
  std::vector<Panel> panels;
  for (const inference::MeanTable& table : analysis.factor_effects->model->marginal_means) {
    if (table.means.size() <= inference::max_contrast_level_count)
      panels.push_back(make_model_mean_panel(analysis, table, 0, make_plotted_factor(analysis, table.term.front())));
  }
  section.add_block(Figure{"main-effects",
                           "Main effects: the mixed model's marginal means, with 95% intervals. These include the "
                           "variation between observers and contents, so two can overlap although the levels differ.",
                           draw_chart(panels, {.max_columns = choose_effect_column_count(panels.size())})});
}

// A chart has one legend, so there is one figure for each factor that names series.
void add_interaction_figures(Section& section, const Analysis& analysis) {
  const inference::MixedModel& model = *analysis.factor_effects->model;
  if (model.interaction_order < 2) return;  // the lines would be parallel by assumption
  std::map<std::size_t, std::vector<Panel>> panels_by_series_factor;
  for (const inference::MeanTable& table : model.interaction_means) {
    if (table.means.empty()) continue;
    const std::vector factors{make_plotted_factor(analysis, table.term[0]),
                              make_plotted_factor(analysis, table.term[1])};
    const auto get_axis_priority = [&](std::size_t position) {
      const std::size_t level_count = factors[position].axis.levels.size();
      return std::tuple(level_count > max_interaction_series_count, factors[position].is_ordered, level_count);
    };
    const std::size_t x_position = get_axis_priority(0) > get_axis_priority(1) ? 0 : 1;
    if (factors[1 - x_position].axis.levels.size() > max_interaction_series_count) continue;
    Panel panel = make_model_mean_panel(analysis, table, x_position, factors[x_position]);
    panel.title = format_term_name(analysis, table.term);
    const auto effect = std::ranges::find(model.effects, table.term, &inference::Effect::term);
    if (panel.remark.empty() && effect != model.effects.end() && effect->test.p >= 0)
      panel.remark = "uncorrected " + format_p_statement(effect->test.p);
    panels_by_series_factor[table.term[1 - x_position]].push_back(std::move(panel));
  }
  for (auto& [factor, panels] : panels_by_series_factor) {
    const std::string& name = analysis.factors[factor];
    assign_series_styles(panels);
    for (Panel& panel : panels) offset_level_series(panel);
    section.add_block(Figure{
        std::format("interactions-{}", name),
        std::format("Interactions with {}: the mixed model's means, with 95% intervals. Without an interaction the "
                    "lines are parallel.",
                    name),
        draw_chart(panels, {.max_columns = choose_effect_column_count(panels.size()), .legend_title = name})});
  }
}

}  // namespace

Section make_factor_section(const Analysis& analysis) {
  Section section{"Factors"};
  if (!analysis.factor_effects) return section;
  const auto& model = analysis.factor_effects->model;
  std::vector<std::string> sentences{
      model ? std::format("The linear mixed model is {}.", format_model_formula(analysis))
            : std::format("No mixed model was fitted, because {}.", describe_model_failure(model.error()))};
  sentences.append_range(describe_content_imbalance(analysis));
  sentences.append_range(describe_factorial_design(analysis));
  section.append_text(join_strings(sentences, " "));
  if (model) {
    add_main_effect_figure(section, analysis);
    add_interaction_figures(section, analysis);
    for (const auto make_table : {make_effect_table, make_model_mean_table, make_contrast_table,
                                  make_simple_contrast_table, make_variance_table})
      section.add_block(make_table(analysis));
  }
  section.add_block(make_anova_table(analysis));
  section.append_text(describe_missing_anova(analysis));
  return section;
}

}  // namespace meshjury::report
