#include <algorithm>
#include <cmath>
#include <format>

#include "analysis/report/output/factor_sentences.h"
#include "analysis/report/plots/interval_plot.h"
#include "analysis/report/plots/text_format.h"
#include "analysis/report/sections/scores.h"
#include "analysis/report/sections/section_builders.h"
#include "analysis/results/group_matching.h"
#include "core/text.h"

namespace meshjury::report {
namespace {

constexpr std::size_t max_interval_rows = 48;

// Returns `caption` followed by what the means of each of `groupings` cover.
std::string append_basis_sentences(std::string caption, const std::vector<const results::Grouping*>& groupings) {
  for (const results::Grouping* grouping : groupings) {
    if (grouping->basis != results::Grouping::Basis::balanced)
      caption.append(" ").append(results::describe_grouping_basis(*grouping));
  }
  return caption;
}

IntervalPanel make_group_interval_panel(const Analysis& analysis, const results::Grouping& grouping) {
  IntervalPanel panel;
  for (const std::size_t i : argsort_by_score(grouping.groups, analysis.score.higher_is_better)) {
    panel.rows.push_back({grouping.groups[i].name, grouping.groups[i].estimate});
  }
  return panel;
}

Table make_group_table(const Analysis& analysis, const results::Grouping& grouping) {
  Table table{"means-by-" + grouping.name,
              std::format("Mean by {}{}, best first. {}", grouping.name, describe_pooled_origin(analysis),
                          format_score_definition(analysis.score)),
              {grouping.name, "Stimuli"}};
  table.caption = append_basis_sentences(table.caption, {&grouping});
  table.priority = Table::Priority::main;
  add_estimate_columns(table, analysis.score.name);
  for (const std::size_t i : argsort_by_score(grouping.groups, analysis.score.higher_is_better)) {
    const results::Group& group = grouping.groups[i];
    table.rows.push_back({group.name, make_count_cell(group.members.size())});
    add_estimate_cells(table.rows.back(), group.estimate);
  }
  return table;
}

Table make_marginal_table(const Analysis& analysis, const std::vector<const results::Grouping*>& groupings) {
  Table table{"means-by-factor-and-content",
              std::format("Means by {}content{}. {}", analysis.factors.empty() ? "" : "factor and by ",
                          describe_pooled_origin(analysis), format_score_definition(analysis.score)),
              {"By", "Level", "Stimuli"}};
  table.caption = append_basis_sentences(table.caption, groupings);
  add_estimate_columns(table, analysis.score.name);
  for (const results::Grouping* grouping : groupings) {
    if (!table.rows.empty()) table.ruled_rows.insert(table.rows.size());
    for (const results::Group& group : grouping->groups) {
      table.rows.push_back({grouping->name, group.name, make_count_cell(group.members.size())});
      add_estimate_cells(table.rows.back(), group.estimate);
    }
  }
  return table;
}

Table make_group_difference_table(const Analysis& analysis) {
  Table table{"differences",
              std::format("Differences in {}, A minus B. Holm's correction is applied within each grouping, and not to "
                          "the intervals. Significant differences are in bold. {}",
                          analysis.score.name, describe_plain_test_scope(analysis)),
              {"By",
               "A",
               "B",
               "Difference",
               "95% low",
               "95% high",
               {"p", NumberFormat::p_value},
               {"p (Holm)", NumberFormat::p_value}}};
  table.priority = Table::Priority::minor;
  for (const results::Grouping& grouping : analysis.groupings) {
    for (const results::Difference& pair : grouping.differences) {
      if (pair.is_significant()) table.bold.emplace(table.rows.size(), 7);
      table.rows.push_back({grouping.name, grouping.groups[pair.a].name, grouping.groups[pair.b].name,
                            pair.estimate.score, pair.estimate.ci95_low, pair.estimate.ci95_high, pair.p, pair.p_holm});
    }
  }
  return table;
}

}  // namespace

Section make_condition_section(const Analysis& analysis) {
  using By = results::Grouping::By;
  Section section{"Conditions"};
  const results::Grouping* main = find_main_grouping(analysis);
  const bool has_conditions = main != nullptr && main->by != By::stimulus;

  if (analysis.factor_effects)
    section.append_text("This section gives plain means. " + describe_plain_test_scope(analysis));
  const bool has_all_members = has_conditions && main->basis != results::Grouping::Basis::shared_subset;
  if (const auto outside = has_all_members ? find_ungrouped_stimuli(analysis, *main) : std::vector<std::string>();
      !outside.empty()) {
    section.append_text(std::format("In no condition, for want of factors: {}.", join_truncated(outside, 6)));
  }
  if (has_conditions && main->groups.size() <= max_interval_rows) {
    section.add_block(
        Figure{"conditions",
               append_basis_sentences(
                   std::format("{} by {}, best first, with 95% intervals.", analysis.score.name, main->name), {main}),
               draw_intervals({make_group_interval_panel(analysis, *main)}, make_pooled_axis(analysis))});
  }
  add_level_curves(section, analysis);
  if (main != nullptr) {
    section.add_block(
        Figure{"significance",
               append_basis_sentences(
                   std::format("Which differ at the 5% level, by {}, best first: {}.", main->name, main->test), {main}),
               draw_significance({main, 1}, analysis.score.higher_is_better, false)});
  }
  if (has_conditions) section.add_block(make_group_table(analysis, *main));

  std::vector<const results::Grouping*> others;
  std::vector<const results::Grouping*> plotted;
  std::vector<IntervalPanel> panels;
  std::vector<std::string> names;
  for (const results::Grouping& grouping : analysis.groupings) {
    if (&grouping == main || grouping.by == By::stimulus || grouping.groups.size() < 2) continue;
    others.push_back(&grouping);
    if (analysis.factor_effects && analysis.factor_effects->model && grouping.by == By::factor)
      continue;  // plotted as a main effect
    if (grouping.groups.size() > max_interval_rows / 2 || panels.size() == max_panels) continue;
    plotted.push_back(&grouping);
    panels.push_back(make_group_interval_panel(analysis, grouping));
    panels.back().title = names.emplace_back(grouping.name);
  }
  if (!panels.empty()) {
    section.add_block(
        Figure{"factors",
               append_basis_sentences(
                   std::format("{} by {}, with 95% intervals.", analysis.score.name, join_with_and(names)), plotted),
               draw_intervals(panels, make_pooled_axis(analysis))});
  }
  section.add_block(make_marginal_table(analysis, others));
  section.add_block(make_group_difference_table(analysis));
  return section;
}

}  // namespace meshjury::report
