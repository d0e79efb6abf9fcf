#include "analysis/results/choice_adapter.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>

#include "analysis/results/choice_tables.h"
#include "analysis/results/groupings.h"
#include "analysis/results/known_stimuli.h"
#include "analysis/results/observer_screening.h"
#include "analysis/results/panel.h"
#include "analysis/results/preferences.h"
#include "analysis/results/win_matrix.h"
#include "analysis/tables/column_names.h"
#include "core/error.h"
#include "core/text.h"

namespace meshjury::results {
namespace {

// Scales have no common origin. Means across them are valid only relative to the references, or if all hold the same
// conditions.
void average_scales(const Options& options, Analysis& analysis) {
  const std::vector<const Scale*> scales = analysis.get_scales();
  if (scales.size() < 2) return;
  std::vector<double> centred;
  std::vector<double> anchored;
  for (const Scale* scale : scales) {
    if (scale->part != 0) return;
    for (const ScaledStimulus& stimulus : scale->stimuli) {
      centred.push_back(stimulus.score);
      anchored.push_back(stimulus.from_reference);
    }
  }
  const bool from_references = std::ranges::none_of(anchored, [](double score) { return std::isnan(score); });
  add_means_over_contents(from_references ? anchored : centred, options, analysis);
  if (analysis.groupings.empty()) return;
  const auto is_in_every_scale = [&](const Group& group) { return group.members.size() == scales.size(); };
  if (!from_references && !std::ranges::all_of(analysis.groupings.back().groups, is_in_every_scale)) {
    return analysis.groupings.clear();
  }
  analysis.notes.push_back(
      std::format("Means across contents are measured from each content's {}. Their intervals and tests show how the "
                  "contents vary, and their n counts contents.",
                  from_references ? "reference" : "mean"));
}

template <typename Results>
void record_scale_results(const Results& results, const tables::Table& table, const Options& options,
                          Analysis& analysis) {
  analysis.score.formula = results.formula;
  analysis.score.common_origin = results.scales.size() == 1;
  analysis.notes.append_range(results.notes);
  for (const Scale& scale : results.scales) {
    if (analysis.score.interval.empty() || scale.interval != "none") analysis.score.interval = scale.interval;
    for (const ScaledStimulus& s : scale.stimuli) {
      analysis.stimuli.push_back(
          {.stimulus = s.stimulus,
           .content = scale.content,
           .is_reference = s.is_reference,
           .estimate = {.n = s.n, .score = s.score, .ci95_low = s.ci95_low, .ci95_high = s.ci95_high}});
    }
  }
  attach_factors(read_stimulus_factors(table, options), analysis);
  average_scales(options, analysis);
}

template <typename Response>
void count_responses(const std::vector<Response>& responses, Analysis& analysis) {
  std::map<std::string_view, std::size_t, decltype(&is_naturally_less)> counts(is_naturally_less);
  for (const Response& response : responses) ++counts[response.observer];
  for (const auto& [observer, count] : counts) analysis.observers.push_back({std::string(observer), count});
  analysis.response_count = responses.size();
}

void analyze_choice_table(const tables::Table& table, const Options& options, Analysis& analysis) {
  ChoiceOptions choice_options = options.choices;
  choice_options.model = analysis.model =
      resolve_option(table.get_setting_name(model_setting), options.model, {"thurstone", "bradley-terry"}, "choices");
  std::vector<Choice> all_choices = read_choices(table, analysis.notes);
  if (find_matrix_row_names(table)) {
    const bool is_transposed = options.higher_is_better == false;
    for (Choice& choice : all_choices) choice.a_wins = is_transposed ? 1 - choice.a_wins : choice.a_wins;
    analysis.notes.emplace_back(is_transposed
                                    ? "Each cell counts how often its column's stimulus was preferred to its row's."
                                    : std::format("Each cell counts how often its row's stimulus was preferred to its "
                                                  "column's; {} lower reverses that.",
                                                  table.get_setting_name(direction_setting)));
  }
  count_responses(all_choices, analysis);
  auto& details = analysis.details.emplace<ChoiceResults>();
  const std::vector<Choice> kept_choices = screen_choice_observers(all_choices, options, analysis);
  details = analyze_choices(kept_choices, *table.context, choice_options);
  insert_rejected_observers(all_choices, analysis, details);
  analysis.observer_notes.append_range(details.observer_notes);
  analysis.score.name = details.unit;
  record_scale_results(details, table, options, analysis);
  add_preferences(kept_choices, all_choices, analysis);
}

void analyze_ranking_table(const tables::Table& table, const Options& options, Analysis& analysis) {
  analysis.model = resolve_option(table.get_setting_name(model_setting), options.model, {"plackett-luce"}, "rankings");
  const std::vector<Ranking> all_rankings = read_rankings(table, analysis.notes);
  count_responses(all_rankings, analysis);
  auto& details = analysis.details.emplace<RankingResults>();
  const std::vector<Ranking> kept_rankings = screen_ranking_observers(all_rankings, options, analysis);
  details = analyze_rankings(kept_rankings, *table.context, options.choices);
  details.observers.clear();  // the list includes the rejected observers
  for (const ObserverResult& observer : analysis.observers) details.observers.push_back(observer.observer);
  analysis.score.name = "log-worth";
  record_scale_results(details, table, options, analysis);
  add_preferences(kept_rankings, all_rankings, analysis);
}

void analyze_threshold_table(const tables::Table& table, const Options& options, Analysis& analysis) {
  analysis.model = resolve_option(table.get_setting_name(model_setting), options.model, {"weibull"}, "thresholds");
  const std::vector<ThresholdTrial> trials = read_thresholds(table, analysis.notes);
  count_responses(trials, analysis);
  const auto& details = analysis.details.emplace<ThresholdResults>(analyze_thresholds(trials));
  analysis.score = {.name = "Threshold",
                    .formula = details.formula,
                    .min_score = 0,
                    .higher_is_better = false,
                    .interval = "Student's t over the observers' log thresholds; for one observer, from the posterior"};
  analysis.notes.append_range(details.notes);
  for (const Threshold& t : details.contents) {
    analysis.stimuli.push_back(
        {.stimulus = t.content,
         .content = t.content,
         .estimate = {.n = t.trial_count, .score = t.level, .ci95_low = t.ci95_low, .ci95_high = t.ci95_high}});
  }
}

}  // namespace

std::optional<AnalysisKind> detect_choice_kind(const tables::Table& table) {
  if (has_choices(table)) return AnalysisKind::choices;
  if (has_rankings(table)) return AnalysisKind::rankings;
  if (has_thresholds(table)) return AnalysisKind::thresholds;
  return std::nullopt;
}

void analyze_as_choices(AnalysisKind kind, const tables::Table& table, const Options& options, Analysis& analysis) {
  const std::string option(table.get_setting_name(screening_setting));
  analysis.screening = kind == AnalysisKind::thresholds
                           ? resolve_option(option, options.screening, {"none"}, "thresholds")
                           : resolve_option(option, options.screening, {"auto", "none"}, "choices and rankings");
  if (kind == AnalysisKind::choices) analyze_choice_table(table, options, analysis);
  if (kind == AnalysisKind::rankings) analyze_ranking_table(table, options, analysis);
  if (kind == AnalysisKind::thresholds) analyze_threshold_table(table, options, analysis);
  if (table.find_column(tables::observer_names)) return;
  if (find_matrix_row_names(table)) {
    analysis.notes.emplace_back("The matrix names no observers, so all its trials count as one person's.");
  } else {
    analysis.notes.emplace_back(
        std::format("No column names the observer, so all answers count as one person's. {} observer=NAME names it.",
                    table.get_setting_name(tables::columns_setting)));
  }
}

}  // namespace meshjury::results
