#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

#include "analysis/statistics/factorial/cell_table.h"
#include "core/random.h"

namespace meshjury::test {

struct FactorialStudy {
  std::vector<statistics::factorial::Observation> votes;
  statistics::factorial::Design design;

  [[nodiscard]] statistics::factorial::CellTable build_table() const {
    return statistics::factorial::build_cell_table(votes, design);
  }
};

using FactorLevels = std::vector<std::uint32_t>;

struct FactorialSimulation {
  std::uint32_t observer_count = 12;
  std::uint32_t content_count = 5;
  FactorLevels level_counts{2, 3};
  std::uint32_t repetition_count = 1;
  double vote_probability = 1;
  double observer_sd = 0.4;
  double content_sd = 0.5;
  double stimulus_sd = 0.3;
  double residual_sd = 0.6;
  double observer_slope_sd = 0;  ///< of each observer's effect for each level of factor 0
  double content_slope_sd = 0;   ///< of each content's effect for each level of factor 0
  bool has_grades = false;       ///< rounds the scores and clamps them to 1..5
  /// Returns whether a stimulus exists, and may recode its levels.
  std::function<bool(std::uint32_t content, FactorLevels& levels)> select_stimulus = [](auto, auto&) { return true; };
  std::function<bool(std::uint32_t observer, std::uint32_t content, const FactorLevels& levels)> select_vote =
      [](auto, auto, auto&) { return true; };
  std::function<double(const FactorLevels& levels)> get_effect = [](auto&) { return 0.0; };
};

inline FactorialStudy simulate_factorial_study(const FactorialSimulation& simulation, std::uint64_t seed) {
  Random random(seed);
  const auto draw_effects = [&](std::uint32_t count, double sd) {
    std::vector<double> effects(count);
    for (double& effect : effects) effect = sd * random.draw_normal();
    return effects;
  };
  const std::uint32_t slope_count = simulation.level_counts[0];
  const auto observer_effects = draw_effects(simulation.observer_count, simulation.observer_sd);
  const auto content_effects = draw_effects(simulation.content_count, simulation.content_sd);
  const auto observer_slopes = draw_effects(simulation.observer_count * slope_count, simulation.observer_slope_sd);
  const auto content_slopes = draw_effects(simulation.content_count * slope_count, simulation.content_slope_sd);
  std::uint32_t cell_count = 1;
  for (const std::uint32_t count : simulation.level_counts) cell_count *= count;

  FactorialStudy study;
  study.design.factor_levels.resize(simulation.level_counts.size());
  for (std::uint32_t index = 0; index < simulation.content_count * cell_count; ++index) {
    FactorLevels levels;
    std::uint32_t content = index;
    for (const std::uint32_t count : simulation.level_counts) {
      levels.push_back(content % count);
      content /= count;
    }
    const std::uint32_t slope = levels[0];
    if (!simulation.select_stimulus(content, levels)) continue;
    const auto stimulus = static_cast<std::uint32_t>(study.design.contents.size());
    study.design.contents.push_back(content);
    for (std::size_t factor = 0; factor < levels.size(); ++factor)
      study.design.factor_levels[factor].push_back(levels[factor]);
    const double quality = 3 + simulation.get_effect(levels) + content_effects[content] +
                           content_slopes[content * slope_count + slope] +
                           simulation.stimulus_sd * random.draw_normal();
    for (std::uint32_t vote = 0; vote < simulation.observer_count * simulation.repetition_count; ++vote) {
      const std::uint32_t observer = vote % simulation.observer_count;
      if (!simulation.select_vote(observer, content, levels) || !random.draw_bernoulli(simulation.vote_probability))
        continue;
      const double score = quality + observer_effects[observer] + observer_slopes[observer * slope_count + slope] +
                           simulation.residual_sd * random.draw_normal();
      study.votes.push_back(
          {observer, stimulus, simulation.has_grades ? std::clamp(std::round(score), 1.0, 5.0) : score});
    }
  }
  return study;
}

}  // namespace meshjury::test
