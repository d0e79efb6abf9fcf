#include "analysis/results/naming.h"

#include "analysis/report/plots/interval_plot.h"
#include "analysis/report/sections/scores.h"
#include "analysis/report/sections/section_builders.h"
#include "analysis/results/groupings.h"

namespace meshjury::report {
namespace {

Table make_naming_table(const std::string& by) {
  return {"errors-by-" + by,
          "Errors by " + by +
              ": wrong names and trials without an answer, with Wilson's 95% interval. "
              "The median time is that of the right answers.",
          {by,
           "Trials",
           "Errors",
           {"Error rate", NumberFormat::correlation},
           {"95% low", NumberFormat::correlation},
           {"95% high", NumberFormat::correlation},
           "Median (s)"}};
}

std::vector<Cell> make_naming_row(const std::string& name, const results::NamingCounts& counts) {
  const Estimate& rate = counts.error_rate;
  return {name,
          make_count_cell(counts.trial_count),
          make_count_cell(counts.error_count),
          rate.score,
          rate.ci95_low,
          rate.ci95_high,
          counts.median_s};
}

}  // namespace

Section make_naming_section(const Analysis& analysis) {
  const results::NamingDetails& details = analysis.get_details<results::NamingDetails>();
  Section section{"Naming errors"};
  std::vector<IntervalPanel> panels;
  std::vector<Table> tables;
  for (std::size_t i = 0; i < details.groups.size(); ++i) {
    const results::Grouping& grouping = analysis.groupings[i];
    if (grouping.by == results::Grouping::By::stimulus || grouping.groups.size() < 2) continue;
    tables.push_back(make_naming_table(grouping.name));
    IntervalPanel panel{grouping.name};
    for (std::size_t group = 0; group < grouping.groups.size(); ++group) {
      tables.back().rows.push_back(make_naming_row(grouping.groups[group].name, details.groups[i][group]));
      panel.rows.push_back({grouping.groups[group].name, details.groups[i][group].error_rate});
    }
    if (panel.rows.size() <= 40) panels.push_back(std::move(panel));
  }
  if (!panels.empty()) {
    section.add_block(Figure{"error-rates", "Error rates, with Wilson's 95% intervals.",
                             draw_intervals(panels, {"Error rate", {0}})});
  }
  tables.push_back(make_naming_table("stimulus"));
  const std::vector<std::string> names = results::make_unique_stimulus_names(analysis.stimuli);
  for (std::size_t i = 0; i < details.stimuli.size(); ++i) {
    tables.back().rows.push_back(make_naming_row(names[i], details.stimuli[i]));
  }
  tables.push_back(make_naming_table("observer"));
  for (std::size_t i = 0; i < details.observers.size(); ++i) {
    tables.back().rows.push_back(make_naming_row(analysis.observers[i].observer, details.observers[i]));
  }
  for (Table& table : tables) section.add_block(std::move(table));
  return section;
}

}  // namespace meshjury::report
