#include "analysis/results/rate_quality.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <set>
#include <string_view>

#include "analysis/results/order.h"
#include "analysis/statistics/ratings/mean_scores.h"
#include "analysis/tables/column_names.h"
#include "core/error.h"
#include "core/text.h"

namespace meshjury::results {
namespace {

using statistics::RateStimulus;

constexpr std::size_t rate_resample_count = 500;

/// Returns the stimuli that have a rate, in ascending order of rate. References are on no curve.
RateCurve list_rate_points(const Analysis& analysis, const StimulusRates& rates, std::vector<std::string>& notes) {
  RateCurve points;
  std::size_t missing_count = 0;
  for (std::size_t j = 0; j < analysis.stimuli.size(); ++j) {
    const StimulusResult& stimulus = analysis.stimuli[j];
    if (stimulus.is_reference) continue;
    const auto rate = rates.values.find({stimulus.content, stimulus.stimulus});
    if (rate == rates.values.end()) {
      ++missing_count;
    } else {
      points.push_back({j, rate->second});
    }
  }
  if (missing_count > 0) {
    notes.push_back(
        std::format("The curves omit {} without a rate above 0.", format_count(missing_count, "stimulus", "stimuli")));
  }
  std::ranges::stable_sort(points, {}, &RateStimulus::rate);
  return points;
}

std::vector<std::string> list_curve_levels(const Analysis& analysis, const RateCurve& points, std::size_t factor) {
  std::set<std::string> distinct;
  for (const RateStimulus& point : points) distinct.insert(analysis.stimuli[point.stimulus].levels[factor]);
  distinct.erase("");
  std::vector<std::string> levels(distinct.begin(), distinct.end());
  std::ranges::stable_sort(levels, is_level_less);
  return levels;
}

/// Returns whether `factor` has several levels, one of which has two rates within one content.
bool can_define_curves(const Analysis& analysis, const RateCurve& points, std::size_t factor) {
  if (list_curve_levels(analysis, points, factor).size() < 2) return false;
  std::map<std::pair<std::string_view, std::string_view>, double> first_rates;
  return std::ranges::any_of(points, [&](const RateStimulus& point) {
    const StimulusResult& stimulus = analysis.stimuli[point.stimulus];
    const std::string& level = stimulus.levels[factor];
    return !level.empty() && first_rates.try_emplace({stimulus.content, level}, point.rate).first->second != point.rate;
  });
}

std::size_t require_listed_name(const std::vector<std::string>& names, const std::string& name, std::string_view kind,
                                const std::string& setting_name) {
  auto found = std::ranges::find(names, name);
  if (found == names.end())
    found = std::ranges::find_if(names, [&](const std::string& text) { return tables::matches_alias(text, {name}); });
  if (found != names.end()) return found - names.begin();
  throw InputError("{}: '{}' is not among the {} ({}).{}", setting_name, name, kind,
                   names.empty() ? "there are none" : join_truncated(names), format_suggestion(name, names));
}

/// Prefers a factor that is named like a codec, and then the only one with levels that are not numbers.
std::optional<std::size_t> choose_curve_factor(const Analysis& analysis, const RateCurve& points,
                                               std::vector<std::string>& notes, const Context& context) {
  std::vector<std::string> candidate_names;
  std::vector<std::size_t> named_factors;
  std::vector<std::size_t> text_factors;
  for (std::size_t f = 0; f < analysis.factors.size(); ++f) {
    if (!can_define_curves(analysis, points, f)) continue;
    candidate_names.push_back(analysis.factors[f]);
    if (tables::matches_alias(analysis.factors[f], {"codec", "encoder", "method", "algorithm", "distortion"}))
      named_factors.push_back(f);
    if (std::ranges::any_of(list_curve_levels(analysis, points, f),
                            [](const std::string& level) { return !parse_number(level); }))
      text_factors.push_back(f);
  }
  if (named_factors.size() == 1) return named_factors.front();
  if (text_factors.size() == 1) return text_factors.front();
  notes.push_back(candidate_names.empty()
                      ? "There is no BD-rate, because no factor divides the stimuli with a rate into several curves."
                      : std::format("There is no BD-rate, because it is ambiguous which factor names the codec. "
                                    "Choose one with {}: {}.",
                                    context.get_setting_name(curves_setting), join_truncated(candidate_names)));
  return std::nullopt;
}

std::size_t choose_anchor(RateQuality& result, const RateOptions& options, const Context& context) {
  const std::string setting_name = context.get_setting_name(anchor_setting);
  if (!options.anchor.empty())
    return require_listed_name(result.curve_names, options.anchor, "curves' names", setting_name);
  const auto named = std::ranges::find_if(
      result.curve_names, [](const std::string& name) { return tables::matches_alias(name, {"anchor", "baseline"}); });
  if (named != result.curve_names.end()) return named - result.curve_names.begin();
  if (result.curve_names.size() > 1) {
    result.notes.push_back(std::format("The anchor is {}, the first level of {}; {} selects another.",
                                       result.curve_names.front(), result.curve_factor, setting_name));
  }
  return 0;
}

/// The parts of a disconnected design have separate scales, so each counts as a content.
void assign_curve_points(const ValidationInput& input, const RateCurve& points, std::optional<std::size_t> factor,
                         RateQuality& result) {
  std::map<std::string, std::vector<RateCurve>> curves_by_content;
  std::map<std::string_view, std::size_t> curve_indices;
  for (const std::string& name : result.curve_names) curve_indices.emplace(name, curve_indices.size());
  for (const RateStimulus& point : points) {
    const ValidationRow& row = input.rows[point.stimulus];
    const auto curve = curve_indices.find(factor ? std::string_view(row.levels[*factor]) : std::string_view());
    if (curve == curve_indices.end()) continue;
    const std::string content = row.part.empty() ? row.content : std::format("{}, part {}", row.content, row.part);
    curves_by_content.try_emplace(content, result.curve_names.size()).first->second[curve->second].push_back(point);
  }
  result.contents = curves_by_content | std::views::keys | std::ranges::to<std::vector>();
  std::ranges::stable_sort(result.contents, is_naturally_less);
  result.curves.reserve(result.contents.size());
  for (const std::string& content : result.contents) result.curves.push_back(std::move(curves_by_content[content]));
}

void note_pooled_factors(const Analysis& analysis, RateQuality& result) {
  std::vector<std::string> varying_factors;
  for (std::size_t f = 0; f < analysis.factors.size(); ++f) {
    const auto has_several_levels = [&](const RateCurve& curve) {
      return list_curve_levels(analysis, curve, f).size() > 1;
    };
    if (std::ranges::any_of(result.curves | std::views::join, has_several_levels))
      varying_factors.push_back(analysis.factors[f]);
  }
  if (varying_factors.size() < 2) return;
  result.notes.push_back(std::format(
      "Several factors vary along a curve ({}). It holds all their combinations, not only the best at each rate.",
      join_truncated(varying_factors)));
}

/// Returns no samples unless the responses are ratings.
statistics::ResampledScores resample_rating_scores(const Analysis& analysis, std::uint64_t seed) {
  if (!analysis.has_details<RatingDetails>()) return {};
  statistics::Votes votes = statistics::remove_observers(
      analysis.get_details<RatingDetails>().votes,
      analysis.observers | std::views::transform(&ObserverResult::rejected) | std::ranges::to<std::vector<bool>>());
  if (analysis.model == "dmos") {
    std::map<std::string_view, std::optional<std::uint32_t>> reference_by_content;
    for (std::uint32_t j = 0; j < analysis.stimuli.size(); ++j) {
      if (analysis.stimuli[j].is_reference) reference_by_content[analysis.stimuli[j].content] = j;
    }
    std::vector<std::optional<std::uint32_t>> references;
    references.reserve(analysis.stimuli.size());
    for (const StimulusResult& stimulus : analysis.stimuli)
      references.push_back(reference_by_content[stimulus.content]);
    votes = statistics::compute_differential_votes(votes, references, 0, false);
  }
  return statistics::resample_scores(votes, analysis.get_scores(), rate_resample_count, seed);
}

/// A user's metric states no direction, so the direction in which it moves along the curves counts as better.
bool increases_with_rate(const RateQuality& result, const std::vector<double>& values) {
  double correlation_sum = 0;
  for (const RateCurve& curve : result.curves | std::views::join) {
    std::vector<double> rates;
    std::vector<double> qualities;
    for (const RateStimulus& point : curve) {
      if (!std::isfinite(values[point.stimulus])) continue;
      rates.push_back(point.rate);
      qualities.push_back(values[point.stimulus]);
    }
    if (rates.size() < 2) continue;
    const double correlation = statistics::compute_spearman(rates, qualities);
    if (std::isfinite(correlation)) correlation_sum += correlation;
  }
  return correlation_sum >= 0;
}

void add_curve_comparisons(const CurveComparison& prototype, const std::vector<double>& qualities,
                           bool higher_is_better, const statistics::ResampledScores& resampled, RateQuality& result) {
  for (std::size_t test = 0; test < result.curve_names.size(); ++test) {
    if (test == result.anchor) continue;
    std::vector<statistics::ContentCurves> contents;
    contents.reserve(result.curves.size());
    for (const std::vector<RateCurve>& curves : result.curves)
      contents.push_back({curves[result.anchor], curves[test]});
    result.comparisons.push_back({prototype.measure, prototype.is_metric, test,
                                  statistics::summarize_bd(contents, qualities, higher_is_better, resampled)});
  }
}

}  // namespace

RateQuality analyze_rate_quality(const Analysis& analysis, const ValidationInput& input, const StimulusRates& rates,
                                 const RateOptions& options, std::uint64_t seed, const Context& context) {
  RateQuality result{.unit = rates.unit, .source = rates.source};
  const RateCurve points = list_rate_points(analysis, rates, result.notes);
  const std::optional<std::size_t> factor = options.curve_factor.empty()
                                                ? choose_curve_factor(analysis, points, result.notes, context)
                                                : require_listed_name(analysis.factors, options.curve_factor, "factors",
                                                                      context.get_setting_name(curves_setting));
  if (!factor && !options.anchor.empty())
    throw InputError("{} cannot be applied. {}", context.get_setting_name(anchor_setting), result.notes.back());
  result.curve_names = factor ? list_curve_levels(analysis, points, *factor) : std::vector<std::string>(1);
  if (factor) result.curve_factor = analysis.factors[*factor];
  result.anchor = choose_anchor(result, options, context);
  assign_curve_points(input, points, factor, result);
  note_pooled_factors(analysis, result);
  if (result.curve_names.size() < 2) {
    if (factor) result.notes.emplace_back("There is no BD-rate, because fewer than two levels have a rate.");
    return result;
  }

  const statistics::ResampledScores resampled = resample_rating_scores(analysis, seed);
  result.resample_count = resampled.samples.size();
  add_curve_comparisons({analysis.score.name}, analysis.get_scores(), analysis.score.higher_is_better, resampled,
                        result);
  for (std::size_t metric = 0; metric < input.metrics.size(); ++metric) {
    const std::vector<double> values =
        input.rows | std::views::transform([metric](const ValidationRow& row) { return row.values[metric]; }) |
        std::ranges::to<std::vector>();
    add_curve_comparisons({input.metrics[metric], true}, values, increases_with_rate(result, values), {}, result);
  }
  return result;
}

}  // namespace meshjury::results
