#include "analysis/results/factor_effects.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "analysis/results/order.h"

namespace meshjury::results {
namespace {

// Returns each stimulus's level of `factor`, indexed in display order, and fills `level_stimuli`.
std::vector<std::uint32_t> index_factor_levels(const std::vector<StimulusResult>& stimuli, std::size_t factor,
                                               std::vector<std::size_t>& level_stimuli) {
  const auto get_level = [&](std::size_t j) -> const std::string& { return stimuli[j].levels[factor]; };
  const auto has_level = [&](std::size_t j) { return !stimuli[j].is_reference && !get_level(j).empty(); };
  std::map<std::string_view, std::uint32_t> indices;
  for (std::size_t j = 0; j < stimuli.size(); ++j) {
    if (has_level(j) && indices.try_emplace(get_level(j)).second) level_stimuli.push_back(j);
  }
  std::ranges::sort(level_stimuli, is_level_less, get_level);
  for (std::uint32_t level = 0; level < level_stimuli.size(); ++level) indices[get_level(level_stimuli[level])] = level;
  std::vector<std::uint32_t> levels(stimuli.size(), statistics::factorial::absent_level);
  for (std::size_t j = 0; j < stimuli.size(); ++j) {
    if (has_level(j)) levels[j] = indices.at(get_level(j));
  }
  return levels;
}

std::vector<std::uint32_t> index_stimulus_contents(const std::vector<StimulusResult>& stimuli,
                                                   std::vector<std::size_t>& content_stimuli) {
  std::map<std::string_view, std::uint32_t> indices;
  std::vector<std::uint32_t> contents(stimuli.size());
  for (std::size_t j = 0; j < stimuli.size(); ++j) {
    const auto [entry, is_new] = indices.try_emplace(stimuli[j].content, indices.size());
    if (is_new) content_stimuli.push_back(j);
    contents[j] = entry->second;
  }
  return contents;
}

}  // namespace

std::shared_ptr<const FactorEffects> fit_factor_effects(const statistics::Votes& votes,
                                                        const std::vector<StimulusResult>& stimuli,
                                                        std::size_t factor_count) {
  namespace factorial = statistics::factorial;
  auto effects = std::make_shared<FactorEffects>();
  factorial::Design design{.contents = index_stimulus_contents(stimuli, effects->content_stimuli)};
  effects->level_stimuli.resize(factor_count);
  design.factor_levels.resize(factor_count);
  for (std::size_t factor = 0; factor < factor_count; ++factor)
    design.factor_levels[factor] = index_factor_levels(stimuli, factor, effects->level_stimuli[factor]);
  std::vector<factorial::Observation> observations;
  observations.reserve(votes.list.size());
  for (const statistics::Vote& vote : votes.list) observations.push_back({vote.observer, vote.stimulus, vote.score});

  factorial::CellTable& table = effects->design = factorial::build_cell_table(observations, design);
  if (table.modeled_factors.empty()) return nullptr;
  effects->model = factorial::fit_mixed_model(table);
  if (effects->model) effects->headline = factorial::decide_headline(table, *effects->model);
  effects->anova = factorial::run_repeated_measures_anova(table);
  table.scores = std::vector<double>();
  table.vote_observers = std::vector<std::uint32_t>();
  return effects;
}

const std::string& get_level_name(const Analysis& analysis, std::size_t factor, std::uint32_t level) {
  return analysis.stimuli[analysis.factor_effects->level_stimuli[factor][level]].levels[factor];
}

}  // namespace meshjury::results
