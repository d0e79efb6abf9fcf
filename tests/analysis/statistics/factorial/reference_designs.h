#pragma once

#include <map>
#include <string>

#include "tests/analysis/statistics/factorial/simulated_study.h"

namespace meshjury::test {

/// Returns the designs whose results, with seed 1, are compared with those of R.
inline std::map<std::string, FactorialSimulation> get_reference_designs() {
  const auto get_effect = [](const FactorLevels& levels) { return 0.3 * levels[0] + (levels[1] == 1 ? 0.4 : 0); };
  std::map<std::string, FactorialSimulation> designs{
      {"complete", {.level_counts = {3, 4}}},
      {"repetitions", {.level_counts = {3, 2, 2}, .repetition_count = 2, .vote_probability = 0.4}},
      {"singular", {.vote_probability = 0.7, .content_sd = 0, .stimulus_sd = 0}},
      {"one_content", {.content_count = 1, .vote_probability = 0.8}},
      {"one_observer", {.observer_count = 1}},
      {"between_contents",
       {.content_count = 7,
        .vote_probability = 0.7,
        .select_stimulus = [](auto content, auto& levels) { return levels[0] == content % 2; }}},
      {"between_observers",
       {.vote_probability = 0.8,
        .select_vote = [](auto observer, auto, auto& levels) { return levels[0] == observer % 2; }}},
      {"empty_cell",
       {.level_counts = {3, 3},
        .vote_probability = 0.7,
        .select_stimulus = [](auto, auto& levels) { return levels[0] != 2 || levels[1] != 1; }}},
      {"nested",
       {.vote_probability = 0.7,
        .select_stimulus =
            [](auto, auto& levels) {
              levels[1] += 3 * levels[0];
              return true;
            }}},
      {"sparse", {.observer_count = 300, .content_count = 12, .level_counts = {3, 5}, .vote_probability = 0.06}},
      {"panels",
       {.observer_count = 240,
        .content_count = 12,
        .vote_probability = 0.8,
        .select_vote = [](auto observer, auto content, auto&) { return observer % 12 == content; }}},
  };
  for (auto& entry : designs) entry.second.get_effect = get_effect;
  return designs;
}

}  // namespace meshjury::test
