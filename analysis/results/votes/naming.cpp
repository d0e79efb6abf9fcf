#include "analysis/results/naming.h"

#include <cmath>

#include "analysis/results/analysis.h"
#include "analysis/results/groupings.h"
#include "analysis/results/panel.h"
#include "analysis/statistics/ratings/mean_scores.h"
#include "analysis/tables/column_names.h"
#include "analysis/tables/repeated_rows.h"
#include "analysis/tables/vote_table.h"
#include "core/error.h"

namespace meshjury::results {
namespace {

struct NamingAccumulator {
  std::size_t trial_count = 0;
  std::size_t error_count = 0;
  std::vector<double> times_s;

  void add_counts(const NamingAccumulator& other) {
    trial_count += other.trial_count;
    error_count += other.error_count;
    times_s.append_range(other.times_s);
  }

  [[nodiscard]] NamingCounts compute_counts() const {
    return {trial_count, error_count, statistics::estimate_proportion(error_count, trial_count),
            statistics::compute_quantile(times_s, 0.5)};
  }
};

std::vector<double> read_times_s(const tables::Table& table) {
  const tables::Column& column = table.require_column(tables::naming_time_names);
  std::vector<double> times = tables::read_measurements(table, column);
  const bool in_ms = tables::make_column_key(column.name).ends_with("ms");
  for (std::size_t row = 0; row < times.size(); ++row) {
    if (in_ms) times[row] /= 1000;
    if (times[row] < 0)
      throw InputError("{}: a time cannot be negative. Pass {}={} if it means \"no time\".",
                       table.format_cell_location(column, row), table.get_setting_name(tables::missing_setting),
                       column[row]);
  }
  return times;
}

}  // namespace

void analyze_naming(const tables::Table& table, const Options& options, Analysis& analysis) {
  auto& details = analysis.details.emplace<NamingDetails>();
  analysis.model = resolve_option(table.get_setting_name(model_setting), options.model, {"mean"}, "naming times");
  analysis.screening =
      resolve_option(table.get_setting_name(screening_setting), options.screening, {"none"}, "naming times");
  analysis.score = {.name = "Naming time (s)",
                    .formula = "mean time in seconds from the picture's onset to a correct answer",
                    .min_score = 0,
                    .higher_is_better = false,
                    .interval = "Student's t over observers; Wilson's for error rates"};
  tables::Labels labels;
  const auto stimuli = tables::label_stimuli(table, table.require_column(tables::stimulus_names), {}, labels);
  const auto observers = tables::label_observers(table, table.require_column(tables::observer_names), labels);
  const std::vector<double> times_s = read_times_s(table);
  const std::vector<bool> correct = table.parse_flags(table.require_id_column({"correct"}));
  tables::validate_repeated_rows(table, {table.find_column(tables::stimulus_names)}, nullptr);
  move_labels_into(std::move(labels), analysis);
  analysis.response_count = table.get_row_count();

  statistics::Votes times{analysis.stimuli.size(), analysis.observers.size()};
  std::vector<NamingAccumulator> per_stimulus(times.stimulus_count);
  std::vector<NamingAccumulator> per_observer(times.observer_count);
  for (std::size_t row = 0; row < table.get_row_count(); ++row) {
    NamingAccumulator trial{.trial_count = 1, .error_count = correct[row] ? 0U : 1U};
    if (correct[row] && !std::isnan(times_s[row])) {
      trial.times_s = {times_s[row]};
      times.list.push_back({stimuli[row], observers[row], 0, times_s[row]});
    }
    per_stimulus[stimuli[row]].add_counts(trial);
    per_observer[observers[row]].add_counts(trial);
  }
  statistics::sort_votes(times);

  const auto means = statistics::compute_mean_scores(times);
  for (std::size_t j = 0; j < times.stimulus_count; ++j) {
    analysis.stimuli[j].estimate = means[j].estimate;
    details.stimuli.push_back(per_stimulus[j].compute_counts());
  }
  for (std::size_t i = 0; i < times.observer_count; ++i) {
    analysis.observers[i].response_count = per_observer[i].trial_count;
    details.observers.push_back(per_observer[i].compute_counts());
  }
  add_panel_notes(times, analysis);
  add_group_means(times, options, analysis, *table.context);
  for (const Grouping& grouping : analysis.groupings) {
    std::vector<NamingCounts>& groups = details.groups.emplace_back();
    for (const Group& group : grouping.groups) {
      NamingAccumulator accumulator;
      for (const std::size_t j : group.members) accumulator.add_counts(per_stimulus[j]);
      groups.push_back(accumulator.compute_counts());
    }
  }
}

}  // namespace meshjury::results
