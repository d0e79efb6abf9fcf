#include "analysis/report/sections/scores.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>

#include "analysis/report/output/output.h"
#include "analysis/report/plots/heat_map.h"
#include "analysis/report/plots/text_format.h"
#include "core/text.h"

namespace meshjury::report {
namespace {

std::pair<double, double> compute_score_extent(const Analysis& analysis) {
  double low = statistics::undefined;
  double high = statistics::undefined;
  for (const results::StimulusResult& stimulus : analysis.stimuli) {
    low = std::fmin(low, stimulus.estimate.score);
    high = std::fmax(high, stimulus.estimate.score);
  }
  return {low, high};
}

HeatMap make_significance_map(const results::Grouping& grouping, bool higher_is_better) {
  const std::vector<std::size_t> order = argsort_by_score(grouping.groups, higher_is_better);
  const std::size_t count = order.size();
  HeatMap map{.values = std::vector(count * count, statistics::undefined),
              .texts = std::vector<std::string>(count * count),
              .scale = {"", -1, 1, true}};
  std::vector<std::size_t> positions(count);
  for (const std::size_t group : order) {
    positions[group] = map.rows.size();
    map.rows.push_back(grouping.groups[group].name);
  }
  map.columns = map.rows;
  const auto set_cell = [&](std::size_t row, std::size_t column, double direction) {
    map.values[positions[row] * count + positions[column]] = direction;
    map.texts[positions[row] * count + positions[column]] = direction > 0 ? "+" : direction < 0 ? "−" : "";
  };
  for (const results::Difference& difference : grouping.differences) {
    if (std::isnan(difference.p_holm)) continue;
    const double direction = !difference.is_significant()                          ? 0
                             : (difference.estimate.score > 0) == higher_is_better ? 1
                                                                                   : -1;
    set_cell(difference.a, difference.b, direction);
    set_cell(difference.b, difference.a, -direction);
  }
  return map;
}

}  // namespace

std::string format_truncation_note(std::size_t shown_count, std::size_t total_count, std::string_view item_name) {
  return total_count > shown_count
             ? std::format(" The first {} of {} {} are shown.", shown_count, total_count, item_name)
             : std::string();
}

std::vector<RankedContent> rank_content_stimuli(const Analysis& analysis) {
  std::vector<std::string> names;  // parallel to the stimuli, which are in the order of their scales
  for (const results::Scale* scale : analysis.get_scales())
    names.insert(names.end(), scale->stimuli.size(), scale->format_name());
  std::vector<RankedContent> contents;
  std::map<std::string, std::size_t> index_by_name;
  std::vector<double> scores;
  for (const results::StimulusResult& stimulus : analysis.stimuli) {
    if (names.size() == scores.size()) names.push_back(stimulus.content);
    const std::string& name = names[scores.size()];
    if (index_by_name.try_emplace(name, contents.size()).second) contents.push_back({name});
    scores.push_back(stimulus.estimate.score);
  }
  for (const std::size_t i : argsort_by_score(scores, analysis.score.higher_is_better)) {
    contents[index_by_name[names[i]]].stimuli.push_back(i);
  }
  return contents;
}

std::vector<std::size_t> subsample_evenly(const std::vector<std::size_t>& items, std::size_t max_count) {
  if (items.size() <= max_count) return items;
  std::vector<std::size_t> picked(max_count);
  for (std::size_t i = 0; i < max_count; ++i) picked[i] = items[i * (items.size() - 1) / (max_count - 1)];
  return picked;
}

std::string format_short_name(const std::string& stimulus, const std::string& content, bool is_reference) {
  if (is_reference && stimulus == content) return "reference";
  const bool prefixed = !content.empty() && stimulus.size() > content.size() + 1 && stimulus.starts_with(content) &&
                        std::string_view("-_/. ").contains(stimulus[content.size()]);
  return prefixed ? stimulus.substr(content.size() + 1) : stimulus;
}

std::string format_short_name(const results::StimulusResult& stimulus) {
  return format_short_name(stimulus.stimulus, stimulus.content, stimulus.is_reference);
}

std::string format_condition_name(std::span<const std::string> factors, std::span<const std::string> levels) {
  std::vector<std::string> parts;
  for (const bool numbers : {false, true}) {
    for (std::size_t i = 0; i < levels.size(); ++i) {
      if (levels[i].empty() || parse_number(levels[i]).has_value() != numbers) continue;
      parts.push_back(numbers ? factors[i] + ' ' + levels[i] : levels[i]);
    }
  }
  return join_strings(parts, ", ");
}

int choose_score_decimals(const Analysis& analysis) {
  const auto [low, high] = compute_score_extent(analysis);
  const double max_magnitude = std::fmax(std::abs(low), std::abs(high));
  return max_magnitude > 0 ? choose_decimal_count(max_magnitude) : 2;
}

std::string format_estimate(const Estimate& estimate, int decimals) {
  if (std::isnan(estimate.score)) return "not determined";
  if (!std::isfinite(estimate.ci95_low + estimate.ci95_high))
    return format_fixed(estimate.score, decimals) + " (no interval)";
  return std::format("{} (95% CI {} to {})", format_fixed(estimate.score, decimals),
                     format_fixed(estimate.ci95_low, decimals), format_fixed(estimate.ci95_high, decimals));
}

Axis make_score_axis(const Analysis& analysis) {
  const results::ScoreDescription& score = analysis.score;
  const std::string label_prefix =
      score.name.ends_with(')') ? score.name.substr(0, score.name.size() - 1) + ", " : score.name + " (";
  Axis axis{label_prefix + (score.higher_is_better ? "higher is better)" : "lower is better)")};
  const auto [low, high] = compute_score_extent(analysis);
  if (high - low > 0.5 * (score.max_score - score.min_score)) axis.included_values = {score.min_score, score.max_score};
  return axis;
}

Axis make_pooled_axis(const Analysis& analysis) {
  return analysis.score.common_origin ? make_score_axis(analysis)
                                      : Axis{analysis.score.name + describe_pooled_origin(analysis)};
}

std::string describe_pooled_origin(const Analysis& analysis) {
  if (analysis.score.common_origin) return {};
  for (const results::Scale* scale : analysis.get_scales()) {
    if (std::isnan(scale->stimuli.front().from_reference)) return " from each content's mean";
  }
  return " from the reference";
}

std::string format_score_definition(const results::ScoreDescription& score) {
  std::string formula = score.formula;
  if (formula.ends_with('.')) formula.pop_back();
  return std::format("{} ({}): {}.", score.name, format_range_and_direction(score), formula);
}

void add_estimate_columns(Table& table, const std::string& score_name) {
  table.columns.insert(table.columns.end(), {"n", score_name, "95% low", "95% high"});
}

void add_estimate_cells(std::vector<Cell>& row, const Estimate& estimate) {
  row.insert(row.end(), {make_count_cell(estimate.n), estimate.score, estimate.ci95_low, estimate.ci95_high});
}

const results::Grouping* find_grouping(const Analysis& analysis, results::Grouping::By by) {
  for (const results::Grouping& grouping : analysis.groupings) {
    if (grouping.by == by && grouping.groups.size() > 1) return &grouping;
  }
  return nullptr;
}

const results::Grouping* find_main_grouping(const Analysis& analysis) {
  using By = results::Grouping::By;
  for (const By by : {By::condition, By::factor, By::stimulus}) {
    if (const results::Grouping* grouping = find_grouping(analysis, by)) return grouping;
  }
  return nullptr;
}

std::vector<std::string> find_ungrouped_stimuli(const Analysis& analysis, const results::Grouping& grouping) {
  std::vector<char> inside(analysis.stimuli.size());
  for (const results::Group& group : grouping.groups) {
    for (const std::size_t member : group.members) inside[member] = 1;
  }
  std::vector<std::string> outside;
  for (std::size_t i = 0; i < inside.size(); ++i) {
    if (inside[i] == 0 && !analysis.stimuli[i].is_reference) outside.push_back(analysis.stimuli[i].stimulus);
  }
  return outside;
}

results::Grouping convert_to_grouping(const results::Scale& scale) {
  results::Grouping grouping{.by = results::Grouping::By::stimulus, .name = scale.format_name()};
  for (const results::ScaledStimulus& stimulus : scale.stimuli) {
    grouping.groups.push_back(
        {.name = format_short_name(stimulus.stimulus, scale.content, stimulus.is_reference),
         .estimate = {stimulus.n, stimulus.score, statistics::undefined, stimulus.ci95_low, stimulus.ci95_high}});
  }
  for (const results::ScoreDifference& pair : scale.differences) {
    grouping.differences.push_back({pair.a, pair.b, {.score = pair.difference}, pair.p, pair.p_holm});
  }
  return grouping;
}

Drawing draw_significance(std::span<const results::Grouping> groupings, bool higher_is_better, bool titled) {
  constexpr std::size_t max_groups = 48;
  std::vector<HeatMap> maps;
  for (const results::Grouping& grouping : groupings) {
    if (!grouping.was_tested() || grouping.groups.size() > max_groups) continue;
    maps.push_back(make_significance_map(grouping, higher_is_better));
    if (titled) maps.back().title = grouping.name;
  }
  return draw_heat_maps(maps, {{.name = "row is better", .swatch = get_diverging_color(1)},
                               {.name = "row is worse", .swatch = get_diverging_color(0)},
                               {.name = "no significant difference", .swatch = get_diverging_color(0.5)}});
}

}  // namespace meshjury::report
