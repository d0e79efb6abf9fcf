#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <vector>

#include "analysis/report/output/choices_text.h"
#include "analysis/report/output/factor_output.h"
#include "analysis/report/output/observers_output.h"
#include "analysis/report/output/output.h"
#include "analysis/report/output/preference_output.h"
#include "analysis/report/output/text_layout.h"
#include "analysis/results/group_matching.h"
#include "analysis/results/naming.h"
#include "analysis/results/observer_screening.h"
#include "analysis/results/order.h"
#include "analysis/results/ratings.h"
#include "analysis/results/traces.h"
#include "core/text.h"

namespace meshjury::report {
namespace {

void append_result_cells(std::vector<Cell>& row, const statistics::Estimate& estimate) {
  row.insert(row.end(), {static_cast<double>(estimate.n), estimate.score, estimate.ci95_low, estimate.ci95_high});
}

void append_result_cells(std::vector<Cell>& row, const results::NamingCounts& counts) {
  row.insert(row.end(), {counts.median_s, static_cast<double>(counts.trial_count), 100 * counts.error_rate.score});
}

void append_score_columns(std::vector<std::string>& columns, const results::Analysis& analysis) {
  columns.insert(columns.end(), {"n", analysis.score.name, "95% low", "95% high"});
  if (analysis.has_details<results::NamingDetails>()) columns.insert(columns.end(), {"median", "trials", "errors %"});
}

std::string format_screening(const results::Analysis& analysis, const TextOptions& options) {
  if (analysis.screening == "none") return format_labelled_paragraph("Screening", "none");
  const std::string rule = results::describe_screening_rule(analysis);
  std::string text = format_labelled_paragraph("Screening", rule);
  const std::size_t rejected_count = analysis.count_rejected_observers();
  text += format_labelled_paragraph(
      "Rejected", rejected_count == 0 ? "nobody" : std::format("{} of {}", rejected_count, analysis.observers.size()));
  std::size_t listed_count = 0;
  for (const results::ObserverResult& observer : analysis.observers) {
    if (!observer.rejected) continue;
    if (++listed_count > truncated_row_count && !options.verbose)
      return text + format_labelled_paragraph(
                        "", std::format("... and more, which {} gives", options.context.get_setting_name(all_setting)));
    text += format_labelled_paragraph("", observer.observer + ": " + observer.reason);
  }
  return text;
}

std::string format_score_range(const results::Analysis& analysis) {
  if (analysis.has_details<results::ThresholdResults>())
    return "the levels shown, in their own units; it says where a distortion begins to show";
  if (!analysis.has_details<results::ChoiceResults>() && !analysis.has_details<results::RankingResults>())
    return format_range_and_direction(analysis.score);
  return analysis.score.common_origin ? "unbounded with mean 0, higher is better"
                                      : "unbounded, higher is better; each table has mean 0, so compare within one";
}

bool has_per_response_scores(const results::Analysis& analysis) {
  return analysis.has_details<results::RatingDetails>() || analysis.has_details<results::TraceDetails>() ||
         analysis.has_details<results::NamingDetails>();
}

std::string format_analysis_header(const results::Analysis& analysis, const TextOptions& options) {
  const char* response = analysis.has_details<results::RatingDetails>()    ? "vote"
                         : analysis.has_details<results::TraceDetails>()   ? "trace"
                         : analysis.has_details<results::RankingResults>() ? "ranking"
                                                                           : "trial";
  const std::size_t stimulus_count = analysis.stimuli.size();
  std::string text = format_labelled_paragraph(
      "Study", std::format("{} by {} on {}{}", format_count(analysis.response_count, response),
                           format_count(analysis.observers.size(), "observer"),
                           analysis.has_details<results::ThresholdResults>()
                               ? format_count(stimulus_count, "content")
                               : format_count(stimulus_count, "stimulus", "stimuli"),
                           analysis.method.name.empty() ? "" : ", method " + analysis.method.name));
  const results::ScoreDescription& score = analysis.score;
  text += format_labelled_paragraph(
      "Score", analysis.has_details<results::ThresholdResults>()
                   ? score.formula
                   : score.name + (has_per_response_scores(analysis) ? " = " : ", by ") + score.formula);
  text += format_labelled_paragraph("Range", format_score_range(analysis));
  text += format_labelled_paragraph("Interval",
                                    analysis.score.interval == "none" ? "none" : "95%, " + analysis.score.interval);
  return !analysis.has_details<results::NamingDetails>() && !analysis.has_details<results::ThresholdResults>()
             ? text + format_screening(analysis, options)
             : text;
}

std::string format_stimulus_scores(const results::Analysis& analysis, const TextOptions& options) {
  const bool has_content = !analysis.stimuli.front().content.empty();
  const bool screened = analysis.count_rejected_observers() > 0;
  TextTable table{.columns = {"stimulus"}};
  if (has_content) table.columns.emplace_back("content");
  append_score_columns(table.columns, analysis);
  if (screened) table.columns.insert(table.columns.end(), {"unscreened", "95% low", "95% high"});
  for (std::size_t j = 0; j < analysis.stimuli.size(); ++j) {
    const results::StimulusResult& stimulus = analysis.stimuli[j];
    std::vector<Cell> row = {stimulus.is_reference ? stimulus.stimulus + " (reference)" : stimulus.stimulus};
    if (has_content) row.emplace_back(stimulus.content);
    append_result_cells(row, stimulus.estimate);
    if (analysis.has_details<results::NamingDetails>())
      append_result_cells(row, analysis.get_details<results::NamingDetails>().stimuli[j]);
    if (screened) {
      const statistics::Estimate& before =
          analysis.has_details<results::RatingDetails>()
              ? analysis.get_details<results::RatingDetails>().stimuli[j].before_screening
              : analysis.get_details<results::TraceDetails>().stimuli[j].before_screening;
      row.insert(row.end(), {before.score, before.ci95_low, before.ci95_high});
    }
    table.rows.push_back(std::move(row));
  }
  return format_table_section("Scores", std::move(table), options);
}

std::string format_grouping(const results::Analysis& analysis, std::size_t index, const TextOptions& options) {
  const results::Grouping& grouping = analysis.groupings[index];
  const std::vector<std::size_t> order = results::argsort_by_score(grouping.groups, analysis.score.higher_is_better);
  RankColumns rank_columns(order);
  for (const results::Difference& pair : grouping.differences) {
    if (pair.is_significant()) rank_columns.add_significant_pair(pair.a, pair.b);
  }
  const bool tested = grouping.was_tested();
  TextTable table{.columns = {"#", grouping.name}};
  append_score_columns(table.columns, analysis);
  if (tested) table.columns.emplace_back("better than #");
  for (const std::size_t g : order) {
    std::vector<Cell> row = {rank_columns.get_rank(g), grouping.groups[g].name};
    append_result_cells(row, grouping.groups[g].estimate);
    if (analysis.has_details<results::NamingDetails>())
      append_result_cells(row, analysis.get_details<results::NamingDetails>().groups[index][g]);
    if (tested) row.emplace_back(rank_columns.format_outranked(g));
    table.rows.push_back(std::move(row));
  }
  const std::string test = tested ? std::format(" (better: p < 0.05 in {})", grouping.test) : "";
  return format_table_section(std::format("By {}, best first{}", grouping.name, test), std::move(table), options);
}

std::string format_groupings(const results::Analysis& analysis, const TextOptions& options) {
  const auto is_condition = [](const results::Grouping& grouping) {
    return grouping.by == results::Grouping::By::condition;
  };
  const bool has_conditions = std::ranges::any_of(analysis.groupings, is_condition);
  std::string text;
  for (std::size_t index = 0; index < analysis.groupings.size(); ++index) {
    const results::Grouping& grouping = analysis.groupings[index];
    const bool repeats_scores = grouping.by == results::Grouping::By::stimulus &&
                                (has_conditions || grouping.groups.size() > 40 || !grouping.was_tested());
    const bool repeats_conditions = grouping.by == results::Grouping::By::factor && analysis.factors.size() == 1;
    if (grouping.groups.size() > 1 && !repeats_conditions && (options.verbose || !repeats_scores)) {
      text += format_grouping(analysis, index, options);
      if (grouping.basis != results::Grouping::Basis::balanced)
        text += wrap_paragraph(results::describe_grouping_basis(grouping));
    }
  }
  return text;
}

std::string format_raters(const results::Analysis& analysis, const TextOptions& options) {
  TextTable table{.columns = {"observer", "votes", "bias", "inconsistency"}};
  const bool correlated = analysis.model != "p910" || analysis.screening != "none";
  if (correlated) table.columns.insert(table.columns.end(), {"Pearson", "kept"});
  for (std::size_t i = 0; i < analysis.observers.size(); ++i) {
    const results::ObserverResult& observer = analysis.observers[i];
    const results::Rater& rater = analysis.get_details<results::RatingDetails>().observers[i];
    table.rows.push_back(
        {observer.observer, static_cast<double>(observer.response_count), rater.bias.score, rater.inconsistency.score});
    if (correlated)
      table.rows.back().insert(table.rows.back().end(), {rater.pearson, std::string(observer.rejected ? "no" : "yes")});
  }
  return format_table_section(
      "Observers (bias: how far above the panel they vote; inconsistency: the sd of what is left)", std::move(table),
      options);
}

std::string format_reliability(const results::RatingDetails& details) {
  std::string text =
      "\n" + format_labelled_paragraph("Mean", std::format("{:.3f} over all stimuli", details.overall_mean));
  const statistics::Reliability& icc = details.reliability;
  if (std::isfinite(icc.icc2_1) && std::isfinite(icc.icc2_k)) {
    text += format_labelled_paragraph(
        "Agreement",
        std::format("ICC(2,1) {:.3f}, ICC(2,k) {:.3f}, Cronbach's alpha {:.3f}, over the {} stimuli that all rated",
                    icc.icc2_1, icc.icc2_k, icc.icc3_k, icc.complete_stimulus_count));
  }
  const statistics::RequiredObserverCounts& needed = details.required_observer_counts;
  if (needed.count_for_half_width == 0) return text;
  const std::string sos = std::isnan(details.sos_a) ? "" : std::format(", SOS parameter a {:.3f}", details.sos_a);
  text += format_labelled_paragraph("Spread", std::format("pooled sd {:.3f}{}", needed.pooled_sd, sos));
  return text + format_labelled_paragraph(
                    "Panel size",
                    std::format("{} observers for intervals of +/-{:.3g}; {} a group to detect a difference of {:.3g} "
                                "with 80% power",
                                needed.count_for_half_width, needed.half_width, needed.count_for_difference,
                                needed.difference));
}

std::string format_trace_segments(const results::Analysis& analysis, const TextOptions& options) {
  TextTable table{.columns = {"stimulus", "from (s)"}};
  append_score_columns(table.columns, analysis);
  for (std::size_t j = 0; j < analysis.stimuli.size(); ++j) {
    for (const results::TracePoint& segment : analysis.get_details<results::TraceDetails>().stimuli[j].segments) {
      table.rows.push_back({analysis.stimuli[j].stimulus, segment.time_s});
      append_result_cells(table.rows.back(), segment.estimate);
    }
  }
  return format_table_section("Segments of 10 s", std::move(table), options);
}

}  // namespace

std::vector<std::string> format_notes(const results::Analysis& analysis) {
  std::vector<std::string> notes = analysis.notes;
  for (const results::ObserverNote& note : analysis.observer_notes) {
    const std::vector<std::string> entries =
        note.entries | std::views::transform([](const results::ObserverNote::Entry& entry) {
          return entry.detail.empty() ? entry.observer : std::format("{} ({})", entry.observer, entry.detail);
        }) |
        std::ranges::to<std::vector>();
    notes.push_back(std::format("{}: {}.{}{}", note.introduction, join_truncated(entries),
                                note.advice.empty() ? "" : " ", note.advice));
  }
  notes.append_range(format_observer_notes(analysis.exclusions, analysis.eyesight_failures));
  return notes;
}

std::string format_as_text(const results::Analysis& analysis, const TextOptions& options) {
  std::string text =
      analysis.simulated ? "SIMULATED: these responses come from model observers, not from people.\n\n" : "";
  text += format_analysis_header(analysis, options);
  for (const std::string& note : format_notes(analysis)) text += format_labelled_paragraph("Note", note);
  text += format_preferences(analysis, options);
  text += has_per_response_scores(analysis) ? format_stimulus_scores(analysis, options)
                                            : format_choice_tables(analysis, options);
  if (analysis.has_details<results::TraceDetails>()) text += format_trace_segments(analysis, options);
  text += format_factor_effects(analysis, options);
  text += format_groupings(analysis, options);
  if (analysis.has_details<results::RatingDetails>() && analysis.observers.size() > 1)
    text += format_raters(analysis, options) + format_reliability(analysis.get_details<results::RatingDetails>());
  text += format_observer_groups(analysis, options);
  return text;
}

}  // namespace meshjury::report
