#include "analysis/results/traces.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "analysis/results/analysis.h"
#include "analysis/results/groupings.h"
#include "analysis/results/panel.h"
#include "analysis/results/votes/vote_scale.h"
#include "analysis/statistics/ratings/mean_scores.h"
#include "analysis/statistics/ratings/traces.h"
#include "analysis/tables/column_names.h"
#include "analysis/tables/repeated_rows.h"
#include "core/error.h"
#include "core/text.h"

namespace meshjury::results {
namespace {

using statistics::TimeBins;

TimeBins read_trace_samples(const tables::Table& table, const Options& options, Analysis& analysis) {
  const tables::Column& time_column = table.require_column(tables::trace_time_names);
  tables::VoteTable input{.vote_columns = {&table.require_column(tables::score_names)}};
  const std::vector<double> scores = tables::read_measurements(table, *input.vote_columns.front());
  const std::vector<double> times_s = table.parse_numbers(time_column);
  const auto stimuli = tables::label_stimuli(table, table.require_column(tables::stimulus_names), {}, input.labels);
  const auto observers = tables::label_observers(table, table.require_column(tables::observer_names), input.labels);
  const auto repetitions = tables::read_repetitions(table);
  tables::validate_repeated_rows(table, {table.find_column(tables::stimulus_names), &time_column},
                                 input.vote_columns.front());
  move_labels_into(std::move(input.labels), analysis);
  std::vector<statistics::Reading> readings;
  for (std::size_t row = 0; row < table.get_row_count(); ++row) {
    if (std::isnan(scores[row])) continue;
    if (!(times_s[row] >= 0 && times_s[row] <= statistics::max_trace_s)) {
      throw InputError("{}: '{}' is not a time in seconds from the start of the presentation (0 to 86400)",
                       table.format_cell_location(time_column, row), time_column[row]);
    }
    input.votes.list.push_back({stimuli[row], observers[row], repetitions[row], scores[row]});
    readings.push_back({input.votes.list.back(), times_s[row]});
  }
  if (readings.empty()) throw InputError("{}: every reading is blank", table.source);
  const VoteScale scale = find_vote_scale(table, input, options, analysis);
  analysis.score = {.name = std::string(analysis.method.name.empty() ? "Quality" : analysis.method.traits.score_name),
                    .formula = "mean slider reading over whole 10 s segments, without the first 10 s",
                    .min_score = scale.min_vote,
                    .max_score = scale.max_vote,
                    .higher_is_better = scale.higher_is_better,
                    .interval = "Student's t over observers"};
  return statistics::bin_by_half_second(std::move(readings), analysis.observers.size());
}

// A stimulus that is too short for a complete segment is scored by the second half of its traces.
statistics::Votes compute_trace_votes(const TimeBins& samples, const TimeBins& segments, Analysis& analysis) {
  statistics::Votes votes = statistics::compute_trace_means(segments, analysis.stimuli.size());
  std::vector<bool> has_segment(votes.stimulus_count);
  for (const TimeBins::TimeBin& segment : segments.bins) has_segment[segment.stimulus] = true;
  const std::size_t short_trace_count = std::ranges::count(has_segment, false);
  if (short_trace_count == 0) return votes;
  for (const statistics::Vote& vote :
       statistics::compute_trace_means(statistics::select_second_halves(samples), votes.stimulus_count).list) {
    if (!has_segment[vote.stimulus]) votes.list.push_back(vote);
  }
  statistics::sort_votes(votes);
  if (segments.bins.empty()) analysis.score.formula = "mean slider reading over the second half of the showing";
  analysis.notes.push_back(std::format(
      "The traces of {} are shorter than 20 s, which leaves no segment after the first 10 s. They are scored by their "
      "second half and take no part in the screening.",
      format_count(short_trace_count, "stimulus", "stimuli")));
  return votes;
}

void screen_trace_observers(const TimeBins& segments, Analysis& analysis, TraceDetails& details) {
  const auto screened = statistics::screen_traces(segments, analysis.stimuli.size());
  for (std::size_t i = 0; i < screened.size(); ++i) {
    const auto& [first, second, shifted, inverted] = screened[i];
    details.observers.push_back(
        {first.vote_count, first.above_count, first.below_count, second.above_count, second.below_count});
    if (analysis.screening == "none" || !(shifted || inverted)) continue;
    analysis.observers[i].rejected = true;
    analysis.observers[i].reason =
        shifted ? std::format(
                      "shifted: of {} segments, {} lie far above the panel and {} far below (limit 20% on one side)",
                      first.vote_count, first.above_count, first.below_count)
                : std::format(
                      "runs against the panel: with the level removed, {} of {} segments lie far above it and {} "
                      "far below (limit 10% in all)",
                      second.above_count, second.vote_count, second.below_count);
  }
}

void add_points(const TimeBins& bins, const std::vector<bool>& rejected,
                std::vector<TracePoint> TracedStimulus::* points, TraceDetails& details) {
  const auto means = statistics::compute_mean_scores(statistics::remove_observers(bins.votes, rejected));
  for (std::size_t k = 0; k < means.size(); ++k) {
    const auto [stimulus, start_s] = bins.bins[k];
    if (means[k].vote_count > 0) (details.stimuli[stimulus].*points).push_back({start_s, means[k].estimate});
  }
}

std::vector<CumulativeFraction> compute_cumulative_fractions(const std::vector<TracedStimulus>& stimuli,
                                                             const ScoreDescription& description) {
  std::vector<Estimate> segments;
  for (const TracedStimulus& stimulus : stimuli) {
    for (const TracePoint& segment : stimulus.segments) segments.push_back(segment.estimate);
  }
  if (segments.empty()) return {};
  const auto [min_segment, max_segment] = std::ranges::minmax(segments, {}, &Estimate::score);
  const auto compute_fraction_up_to = [&](double limit, double Estimate::* member) {
    double count = 0;
    double total = 0;
    for (const Estimate& segment : segments) {
      count += segment.*member <= limit ? 1 : 0;
      total += std::isnan(segment.*member) ? 0 : 1;
    }
    return count / total;
  };
  std::vector<CumulativeFraction> fractions;
  const double min_score = std::fmin(description.min_score, min_segment.score);
  const double max_score = std::fmax(description.max_score, max_segment.score);
  for (int step = 0; step <= 100; ++step) {
    const double limit = step == 100 ? max_score : min_score + (max_score - min_score) * step / 100;
    fractions.push_back({limit, compute_fraction_up_to(limit, &Estimate::score),
                         compute_fraction_up_to(limit, &Estimate::ci95_low),
                         compute_fraction_up_to(limit, &Estimate::ci95_high)});
  }
  return fractions;
}

}  // namespace

void analyze_traces(const tables::Table& table, const Options& options, Analysis& analysis) {
  auto& details = analysis.details.emplace<TraceDetails>();
  analysis.model = resolve_option(table.get_setting_name(model_setting), options.model, {"mos"}, "traces");
  analysis.screening =
      resolve_option(table.get_setting_name(screening_setting), options.screening, {"bt500", "none"}, "traces");
  const TimeBins samples = read_trace_samples(table, options, analysis);
  const TimeBins segments = statistics::bin_by_segment(samples);
  const statistics::Votes votes = compute_trace_votes(samples, segments, analysis);
  analysis.response_count = votes.list.size();
  for (const statistics::Vote& vote : votes.list) ++analysis.observers[vote.observer].response_count;

  screen_trace_observers(segments, analysis, details);
  const std::vector<bool> rejected = finalize_rejections(analysis);
  const statistics::Votes kept = statistics::remove_observers(votes, rejected);
  const auto before = statistics::compute_mean_scores(votes);
  const auto after = statistics::compute_mean_scores(kept);
  for (std::size_t j = 0; j < votes.stimulus_count; ++j) {
    analysis.stimuli[j].estimate = after[j].estimate;
    details.stimuli.push_back({.before_screening = before[j].estimate});
  }
  add_points(samples, rejected, &TracedStimulus::curve, details);
  add_points(segments, rejected, &TracedStimulus::segments, details);
  details.cumulative = compute_cumulative_fractions(details.stimuli, analysis.score);
  add_panel_notes(kept, analysis);
  add_group_means(kept, options, analysis, *table.context);
}

}  // namespace meshjury::results
