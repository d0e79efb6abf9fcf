#include "analysis/report/sections/level_curves.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <set>

#include "analysis/report/plots/chart.h"
#include "analysis/report/sections/scores.h"
#include "analysis/report/sections/section_builders.h"
#include "analysis/results/group_matching.h"
#include "core/text.h"

namespace meshjury::report {
namespace {

struct LevelEstimate {
  std::vector<std::string> levels;
  Estimate estimate;
};

// A curve keeps its colour from panel to panel.
using CurvePaletteIndices = std::map<std::string, PaletteIndex>;

// Returns one curve along `factor` for each combination of the other factors.
std::vector<Series> make_level_curves(const Analysis& analysis, const OrderedFactor& factor,
                                      const std::vector<LevelEstimate>& items, CurvePaletteIndices& palette_indices) {
  std::map<std::string, std::map<double, Estimate>> curves;
  for (const auto& [levels, estimate] : items) {
    const auto level = std::ranges::find(factor.levels, levels[factor.index]);
    if (level == factor.levels.end()) continue;
    std::vector<std::string> others = levels;
    others[factor.index].clear();
    const double x = get_level_coordinate(factor, *level);
    if (!curves[format_condition_name(analysis.factors, others)].emplace(x, estimate).second)
      return {};  // two items have identical levels
  }
  std::erase_if(curves, [](const auto& curve) { return curve.second.size() < 2; });
  std::vector<Series> all_series;
  if (curves.size() > 10) return all_series;
  for (const auto& [name, points] : curves) {
    all_series.push_back(
        {name, palette_indices.try_emplace(name, static_cast<PaletteIndex>(palette_indices.size())).first->second,
         Series::Style::joined});
    for (const auto& [x, estimate] : points) {
      all_series.back().points.push_back({x, estimate.score, estimate.ci95_low, estimate.ci95_high});
    }
  }
  return all_series;
}

// Curves whose levels do not overlap, such as bits and amplitudes under one factor name, get separate panels.
std::vector<Panel> make_level_panels(const Analysis& analysis, const std::vector<OrderedFactor>& factors,
                                     const std::vector<LevelEstimate>& items, CurvePaletteIndices& palette_indices) {
  std::vector<Panel> panels;
  for (const OrderedFactor& factor : factors) {
    const std::size_t first = panels.size();
    for (Series& curve : make_level_curves(analysis, factor, items, palette_indices)) {
      std::size_t panel_index = first;
      const auto overlaps_curve = [&](const Series& other) {
        return curve.points.front().x <= other.points.back().x && other.points.front().x <= curve.points.back().x;
      };
      while (panel_index < panels.size() && std::ranges::none_of(panels[panel_index].series, overlaps_curve))
        ++panel_index;
      if (panel_index == panels.size())
        panels.push_back({.x = {analysis.factors[factor.index]}, .y = make_score_axis(analysis)});
      panels[panel_index].series.push_back(std::move(curve));
    }
    for (std::size_t i = first; i < panels.size(); ++i) fit_level_axis(panels[i], factor);
  }
  return panels;
}

ChartLayout make_level_layout(std::size_t panels_per_content) {
  return {panels_per_content % 4 == 0 ? 4U : panels_per_content == 2 ? 2U : 3U};
}

}  // namespace

std::optional<OrderedFactor> find_ordered_factor(const Analysis& analysis, std::size_t index) {
  std::set<std::string> distinct;
  for (const results::StimulusResult& stimulus : analysis.stimuli) {
    if (!stimulus.levels[index].empty() && !stimulus.is_reference) distinct.insert(stimulus.levels[index]);
  }
  if (distinct.size() < 2) return std::nullopt;
  OrderedFactor factor{index, {distinct.begin(), distinct.end()}};
  factor.numeric =
      std::ranges::all_of(distinct, [](const std::string& level) { return parse_number(level).has_value(); });
  if (factor.numeric) return factor;

  const std::vector<std::string> words{"lowest", "low", "mid", "medium", "high", "highest"};
  const auto find_word_rank = [&](const std::string& level) {
    return std::ranges::find(words, convert_to_lowercase(level));
  };
  const auto get_stem = [](const std::string& level) { return level.substr(0, level.find_first_of("0123456789")); };
  const bool worded =
      std::ranges::all_of(distinct, [&](const std::string& level) { return find_word_rank(level) != words.end(); });
  const bool numbered = std::ranges::all_of(
      distinct, [&](const std::string& level) { return get_stem(level) == get_stem(factor.levels[0]); });
  if (!worded && !numbered) return std::nullopt;
  std::ranges::sort(factor.levels, [&](const std::string& a, const std::string& b) {
    return worded ? find_word_rank(a) < find_word_rank(b) : is_naturally_less(a, b);
  });
  return factor;
}

double get_level_coordinate(const OrderedFactor& factor, const std::string& level) {
  return factor.numeric ? parse_number(level).value_or(statistics::undefined)
                        : static_cast<double>(std::ranges::find(factor.levels, level) - factor.levels.begin());
}

void offset_level_series(Panel& panel) {
  for (std::size_t i = 0; i < panel.series.size(); ++i)
    panel.series[i].x_offset = 2.5 * (static_cast<double>(i) - static_cast<double>(panel.series.size() - 1) / 2);
}

void fit_level_axis(Panel& panel, const OrderedFactor& factor) {
  offset_level_series(panel);
  std::set<double> levels;
  for (const Series& series : panel.series) {
    for (const DataPoint& point : series.points) levels.insert(point.x);
  }
  if (!factor.numeric) {
    panel.x.categories = factor.levels;
    return;
  }
  const std::vector<double> sorted(levels.begin(), levels.end());
  const double middle = statistics::compute_sorted_quantile(sorted, 0.5);
  const bool is_right_skewed = middle - sorted.front() < 0.36 * (sorted.back() - sorted.front());
  panel.x.logarithmic = sorted.front() > 0 && sorted.back() >= 4 * sorted.front() && is_right_skewed;
  if (sorted.size() <= 10) panel.x.ticks = sorted;
}

void add_level_curves(Section& section, const Analysis& analysis) {
  std::vector<OrderedFactor> factors;
  for (std::size_t i = 0; i < analysis.factors.size(); ++i) {
    if (auto factor = find_ordered_factor(analysis, i)) factors.push_back(std::move(*factor));
  }
  if (factors.empty()) return;
  CurvePaletteIndices palette_indices;
  const std::vector<RankedContent> contents = rank_content_stimuli(analysis);
  const results::Grouping* main = find_main_grouping(analysis);
  if (main != nullptr && contents.size() > 1 && main->by != results::Grouping::By::stimulus) {
    std::vector<LevelEstimate> conditions;
    for (const results::Group& group : main->groups) {
      if (!group.members.empty())
        conditions.push_back({analysis.stimuli[group.members.front()].levels, group.estimate});
    }
    std::vector<Panel> panels = make_level_panels(analysis, factors, conditions, palette_indices);
    for (Panel& panel : panels) panel.y = make_pooled_axis(analysis);
    section.add_block(Figure{"levels",
                             std::format("{} against level, averaged over contents, with 95% intervals. {}",
                                         analysis.score.name, results::describe_grouping_basis(*main)),
                             draw_chart(panels, make_level_layout(panels.size()))});
  }

  std::vector<Panel> panels;
  std::size_t shown_count = 0;
  std::size_t per_content = 1;
  for (const RankedContent& content : contents) {
    std::vector<LevelEstimate> stimuli;
    for (const std::size_t i : content.stimuli) {
      if (!analysis.stimuli[i].is_reference)
        stimuli.push_back({analysis.stimuli[i].levels, analysis.stimuli[i].estimate});
    }
    std::vector<Panel> content_panels = make_level_panels(analysis, factors, stimuli, palette_indices);
    per_content = std::max(per_content, content_panels.size());
    if (panels.size() + content_panels.size() > (per_content == 2 ? 6 : per_content % 4 == 0 ? 20 : max_panels)) break;
    for (Panel& panel : content_panels) {
      panel.title = content.name;
      panels.push_back(std::move(panel));
    }
    ++shown_count;
  }
  section.add_block(Figure{"levels-by-content",
                           analysis.score.name + " against level for each content, with 95% intervals." +
                               (analysis.score.common_origin ? "" : " Each content's scores have mean 0.") +
                               format_truncation_note(shown_count, contents.size()),
                           draw_chart(panels, make_level_layout(per_content))});
}

}  // namespace meshjury::report
