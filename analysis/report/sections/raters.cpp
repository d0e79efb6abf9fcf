#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <vector>

#include "analysis/report/plots/chart.h"
#include "analysis/report/plots/heat_map.h"
#include "analysis/report/plots/text_format.h"
#include "analysis/report/sections/scores.h"
#include "analysis/report/sections/section_builders.h"
#include "analysis/results/groupings.h"
#include "analysis/results/observer_screening.h"
#include "analysis/results/ratings.h"
#include "core/shortest_number.h"

namespace meshjury::report {
namespace {

// Assigns items, in `order`, to at most `max_bin_count` rows or columns.
struct Bins {
  std::vector<std::size_t> bin_of_item;
  std::vector<std::size_t> first_item;
  std::size_t items_per_bin;

  Bins(const std::vector<std::size_t>& order, std::size_t max_bin_count)
      : bin_of_item(order.size()), items_per_bin((order.size() + max_bin_count - 1) / max_bin_count) {
    for (std::size_t position = 0; position < order.size(); ++position) {
      if (position % items_per_bin == 0) first_item.push_back(order[position]);
      bin_of_item[order[position]] = position / items_per_bin;
    }
  }
};

// In an incomplete design, the stimuli that an observer rated reveal their slot, which is their order of arrival.
bool is_vote_map_anonymous(const statistics::Votes& votes) {
  constexpr std::size_t min_observer_count = 5;
  constexpr double min_filled_fraction = 0.9;
  statistics::Votes storage;
  const std::size_t filled_count = statistics::average_repetitions(votes, storage).list.size();
  return votes.observer_count >= min_observer_count &&
         static_cast<double>(filled_count) >=
             min_filled_fraction * static_cast<double>(votes.observer_count * votes.stimulus_count);
}

Figure make_vote_map_figure(const Analysis& analysis) {
  const results::RatingDetails& details = analysis.get_details<results::RatingDetails>();
  if (details.votes.list.empty()) return {};
  const std::vector<double> biases =
      details.observers | std::views::transform([](const results::Rater& rater) { return rater.bias.score; }) |
      std::ranges::to<std::vector>();
  const Bins columns(argsort_by_score(analysis.get_scores(), analysis.score.higher_is_better), 240);
  const Bins rows(argsort_by_score(biases, true), 120);

  // The colour range is trimmed, so that one outlying observer does not compress all other votes into one colour.
  const std::vector<double> votes =
      details.votes.list | std::views::transform(&statistics::Vote::score) | std::ranges::to<std::vector>();
  const auto [min_vote, max_vote] = std::ranges::minmax(votes);
  const double tail = max_vote - min_vote > 10 ? 0.025 : 0;
  const double low = tail > 0 ? std::floor(statistics::compute_quantile(votes, tail)) : min_vote;
  const double high = tail > 0 ? std::ceil(statistics::compute_quantile(votes, 1 - tail)) : max_vote;

  HeatMap map{.scale = {"Vote", low, high, false, !analysis.score.higher_is_better},
              .row_title = "Observer",
              .column_title = "Stimuli, best first"};
  const std::vector<std::string> names = results::make_unique_stimulus_names(analysis.stimuli);
  for (const std::size_t i : columns.first_item) map.columns.push_back(names[i]);
  for (const std::size_t i : rows.first_item) {
    map.rows.push_back(analysis.observers[i].observer);
    map.highlighted_rows.push_back(analysis.observers[i].rejected);
  }
  map.values.resize(map.rows.size() * map.columns.size());
  std::vector<double> counts(map.values.size());
  for (const statistics::Vote& vote : details.votes.list) {
    const std::size_t cell = rows.bin_of_item[vote.observer] * map.columns.size() + columns.bin_of_item[vote.stimulus];
    map.values[cell] += vote.score;
    ++counts[cell];
  }
  for (std::size_t cell = 0; cell < counts.size(); ++cell) map.values[cell] /= counts[cell];

  std::string caption =
      "All votes as given, with observers from the highest bias to the lowest. A row that breaks the "
      "pattern is an observer who disagrees with the panel. White is no vote.";
  if (low > min_vote || high < max_vote) caption += " The few votes beyond the colour scale get the colour of its end.";
  if (rows.items_per_bin > 1 || columns.items_per_bin > 1) {
    caption +=
        std::format(" Each cell is the mean over {} by {} neighbours.", rows.items_per_bin, columns.items_per_bin);
  }
  if (map.rows.size() <= 60 && analysis.count_rejected_observers() > 0) {
    caption += " Rejected observers are in bold.";
  }
  return {"votes", caption, draw_heat_maps({map})};
}

Figure make_bias_figure(const Analysis& analysis) {
  Series kept{"kept", 0};
  Series rejected{"rejected", 1};
  for (std::size_t i = 0; i < analysis.observers.size(); ++i) {
    const results::Rater& rater = analysis.get_details<results::RatingDetails>().observers[i];
    const results::ObserverResult& observer = analysis.observers[i];
    if (std::isnan(rater.bias.score + rater.inconsistency.score)) continue;
    (observer.rejected ? rejected : kept)
        .points.push_back({rater.bias.score, rater.inconsistency.score, rater.inconsistency.ci95_low,
                           rater.inconsistency.ci95_high, observer.observer, observer.rejected});
  }
  if (kept.points.size() + rejected.points.size() < 2) return {};
  Panel panel{.x = {"Bias", {0}}, .y = {"Inconsistency"}, .series = {kept, rejected}, .x_rules = {0}};
  if (rejected.points.empty()) panel.series = {{"", 0, Series::Style::points, kept.points}};
  label_outermost_points(panel, 8);
  return {"bias-and-inconsistency",
          "Bias is how far above the panel an observer votes. Inconsistency is the standard deviation of their votes "
          "once that is allowed for, with its 95% interval. Both are in the units of the votes.",
          draw_chart({panel}, {.single_panel_width = 640})};
}

Table make_rater_table(const Analysis& analysis) {
  const bool bt500 = results::has_kurtosis_counts(analysis);
  Table table{"observers",
              std::string("Observers. Pearson and Spearman are with the whole panel's means.") +
                  (bt500 ? " P and Q count the votes far above and far below the panel." : ""),
              {"Observer",
               "Votes",
               "Bias",
               "Inconsistency",
               {"Pearson", NumberFormat::correlation},
               {"Spearman", NumberFormat::correlation}}};
  if (bt500) table.columns.insert(table.columns.end(), {"P", "Q"});
  table.columns.emplace_back("Rejected");
  for (std::size_t i = 0; i < analysis.observers.size(); ++i) {
    const results::ObserverResult& observer = analysis.observers[i];
    const results::Rater& rater = analysis.get_details<results::RatingDetails>().observers[i];
    std::vector<Cell> row{observer.observer, make_count_cell(observer.response_count),
                          rater.bias.score,  rater.inconsistency.score,
                          rater.pearson,     rater.spearman};
    if (bt500) row.insert(row.end(), {make_count_cell(rater.above_count), make_count_cell(rater.below_count)});
    row.emplace_back(observer.rejected ? "yes" : "no");
    if (observer.rejected) table.bold.insert({{i, 0}, {i, row.size() - 1}});
    table.rows.push_back(std::move(row));
  }
  return table;
}

Table make_grade_table(const Analysis& analysis) {
  const results::RatingDetails& details = analysis.get_details<results::RatingDetails>();
  const double span = details.scale_max - details.scale_min;
  if (!(span >= 1 && span <= 10)) return {};
  Table table{"grades", "How often the kept observers gave each grade.", {"Stimulus"}};
  table.priority = Table::Priority::minor;
  for (int grade = 0; grade <= span; ++grade) table.columns.emplace_back(format_shortest(details.scale_min + grade));
  for (const std::string& name : results::make_unique_stimulus_names(analysis.stimuli)) {
    table.rows.emplace_back(table.columns.size(), 0.0).front() = name;
  }
  for (const statistics::Vote& vote : details.votes.list) {
    const double grade = vote.score - details.scale_min;
    if (grade != std::round(grade) || grade < 0 || grade > span) return {};
    if (!analysis.observers[vote.observer].rejected)
      ++std::get<double>(table.rows[vote.stimulus][1 + static_cast<std::size_t>(grade)]);
  }
  return table;
}

Paragraph make_reliability_paragraph(const results::RatingDetails& details) {
  Paragraph text;
  if (const statistics::Reliability& icc = details.reliability; !std::isnan(icc.icc2_1 + icc.icc2_k)) {
    text.append_text(std::format(
        "The intraclass correlation is {} for one observer, ICC(2,1), and {} for the panel's mean, ICC(2,k).",
        format_fixed(icc.icc2_1, 2), format_fixed(icc.icc2_k, 2)));
  }
  if (!std::isnan(details.sos_a))
    text.append_text(std::format("The SOS parameter is {}.", format_fixed(details.sos_a, 3)));
  if (const statistics::RequiredObserverCounts& needed = details.required_observer_counts;
      needed.count_for_half_width > 0) {
    text.append_text(std::format("With this spread of votes, 95% intervals of ±{} take {} observers.",
                                 format_significant(needed.half_width), needed.count_for_half_width));
  }
  return text;
}

}  // namespace

Table make_rejection_table(const Analysis& analysis) {
  Table reasons{"rejections", "Who was rejected, and why.", {"Observer", "Reason"}};
  for (const results::ObserverResult& observer : analysis.observers) {
    if (observer.rejected) reasons.rows.push_back({observer.observer, observer.reason});
  }
  return reasons;
}

void add_screening_blocks(Section& section, const Analysis& analysis, const std::vector<Estimate>& before) {
  Table reasons = make_rejection_table(analysis);
  if (reasons.rows.empty()) return;
  const std::string& name = analysis.score.name;
  Table table{"screening",
              "Scores before and after screening. " + format_score_definition(analysis.score),
              {"Stimulus", "n before", "Before", "95% low before", "95% high before", "n after", "After",
               "95% low after", "95% high after"}};
  table.priority = Table::Priority::minor;
  Panel shift{
      .title = "Scores", .x = {name + " before"}, .y = {"After minus before", {0}}, .series = {{}}, .y_rules = {0}};
  Panel widths{.title = "Half-widths of the 95% intervals",
               .x = {"Before"},
               .y = {"After minus before", {0}},
               .series = {{}},
               .y_rules = {0}};
  const std::vector<std::string> names = results::make_unique_stimulus_names(analysis.stimuli);
  for (std::size_t i = 0; i < before.size(); ++i) {
    const results::StimulusResult& stimulus = analysis.stimuli[i];
    table.rows.push_back({names[i]});
    add_estimate_cells(table.rows.back(), before[i]);
    add_estimate_cells(table.rows.back(), stimulus.estimate);
    shift.series[0].points.push_back(
        {.x = before[i].score, .y = stimulus.estimate.score - before[i].score, .name = names[i]});
    widths.series[0].points.push_back({.x = before[i].get_half_width(),
                                       .y = stimulus.estimate.get_half_width() - before[i].get_half_width(),
                                       .name = names[i]});
  }
  section.add_block(std::move(reasons));
  section.add_block(Figure{"screening", "What leaving out the rejected observers changes, for each stimulus.",
                           draw_chart({shift, widths}, {.same_y = false})});
  section.add_block(std::move(table));
}

std::string format_screening_sentence(const Analysis& analysis) {
  const std::string rule = results::describe_screening_rule(analysis);
  return rule.empty() ? rule : "The screening of observers was " + lowercase_first_letter(rule);
}

Section make_rater_section(const Analysis& analysis, bool has_observer_ids) {
  const results::RatingDetails& details = analysis.get_details<results::RatingDetails>();
  Section section{"Observers"};
  section.append_text(format_screening_sentence(analysis));
  section.add_block(make_reliability_paragraph(details));
  if (has_observer_ids || is_vote_map_anonymous(details.votes)) {
    section.add_block(make_vote_map_figure(analysis));
  } else {
    section.append_text(
        "Individual votes are left out, because in a small panel or an incomplete design they could identify an "
        "observer.");
  }
  section.add_block(make_bias_figure(analysis));
  section.add_block(make_rater_table(analysis));
  const std::vector<Estimate> before = details.stimuli |
                                       std::views::transform(&results::RatedStimulus::before_screening) |
                                       std::ranges::to<std::vector>();
  add_screening_blocks(section, analysis, before);
  section.add_block(make_grade_table(analysis));
  return section;
}

}  // namespace meshjury::report
