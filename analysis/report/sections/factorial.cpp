#include "analysis/report/sections/factorial.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <set>
#include <vector>

#include "analysis/results/order.h"
#include "analysis/statistics/basic/descriptive.h"
#include "core/error.h"
#include "core/text.h"

namespace meshjury::report {
namespace {

bool is_between_content_factor(const FactorialInput& input, std::size_t factor) {
  std::map<std::string, std::string> level_of_content;
  return std::ranges::all_of(input.stimuli, [&](const MeasuredStimulus& stimulus) {
    return level_of_content.try_emplace(stimulus.content, stimulus.levels[factor]).first->second ==
           stimulus.levels[factor];
  });
}

void partition_factors(Factorial& factorial) {
  const FactorialInput& input = factorial.input;
  for (const std::string& name : input.within) {
    if (!std::ranges::contains(input.factors, name)) {
      throw InputError("there is no factor '{}'; the factors are {}.{}", name, join_truncated(input.factors),
                       format_suggestion(name, input.factors));
    }
  }
  for (std::size_t factor = 0; factor < input.factors.size(); ++factor) {
    const bool named = std::ranges::contains(input.within, input.factors[factor]);
    (named || is_between_content_factor(input, factor) ? factorial.blocking : factorial.competing).push_back(factor);
  }
  if (factorial.competing.empty()) std::swap(factorial.competing, factorial.blocking);
}

std::vector<std::string> select_levels(const MeasuredStimulus& stimulus, const std::vector<std::size_t>& factors) {
  return factors | std::views::transform([&](std::size_t factor) { return stimulus.levels[factor]; }) |
         std::ranges::to<std::vector>();
}

std::string format_level_names(const FactorialInput& input, const MeasuredStimulus& stimulus,
                               const std::vector<std::size_t>& factors, bool always_named) {
  std::vector<std::string> parts;
  for (const std::size_t factor : factors) {
    const std::string& level = stimulus.levels[factor];
    const bool varies = std::ranges::any_of(
        input.stimuli, [&](const MeasuredStimulus& other) { return other.levels[factor] != level; });
    if (!level.empty() && varies)
      parts.push_back(always_named || parse_number(level) ? input.factors[factor] + ' ' + level : level);
  }
  return join_strings(parts, ", ");
}

void build_blocks(Factorial& factorial) {
  using results::LevelsLess;
  using Members = std::map<std::vector<std::string>, std::vector<std::size_t>, LevelsLess>;
  const FactorialInput& input = factorial.input;
  std::map<std::vector<std::string>, Members, LevelsLess> blocks;
  for (std::size_t i = 0; i < input.stimuli.size(); ++i) {
    blocks[select_levels(input.stimuli[i], factorial.blocking)][select_levels(input.stimuli[i], factorial.competing)]
        .push_back(i);
  }
  for (const auto& [levels, conditions] : blocks) {
    Block& block = factorial.blocks.emplace_back();
    for (const auto& [condition_levels, members] : conditions) {
      const MeasuredStimulus& first = input.stimuli[members.front()];
      block.name = format_level_names(input, first, factorial.blocking, true);
      const std::string name = format_level_names(input, first, factorial.competing, false);
      block.conditions.push_back({first.levels, name.empty() ? first.id : name, members});
    }
  }
}

double get_loss(const Factorial& factorial, const Condition& condition, std::size_t measure) {
  return factorial.input.measures[measure].higher_is_better ? -condition.means[measure] : condition.means[measure];
}

// Returns false if the conditions' means are over different contents.
bool compute_condition_means(const Factorial& factorial, Block& block, std::size_t measure) {
  std::set<std::set<std::string>> content_sets;
  double min_loss = statistics::undefined;
  for (Condition& condition : block.conditions) {
    std::vector<double> values;
    std::set<std::string> contents;
    for (const std::size_t member : condition.members) {
      const MeasuredStimulus& stimulus = factorial.input.stimuli[member];
      if (!std::isfinite(stimulus.values[measure])) continue;
      values.push_back(stimulus.values[measure]);
      contents.insert(stimulus.content);
    }
    if (!contents.empty()) content_sets.insert(contents);
    condition.means.push_back(statistics::compute_mean(values));
    min_loss = std::fmin(min_loss, get_loss(factorial, condition, measure));
  }
  for (Condition& condition : block.conditions)
    condition.best.push_back(get_loss(factorial, condition, measure) == min_loss);
  return content_sets.size() <= 1;
}

// Returns the index of `requested` or, if that is empty, of the default measure that most stimuli have.
std::optional<std::size_t> choose_axis_measure(const FactorialInput& input, const std::string& requested,
                                               const std::vector<std::string>& default_measures) {
  std::optional<std::size_t> chosen;
  std::ptrdiff_t max_count = 0;
  for (const std::string& name : requested.empty() ? default_measures : std::vector{requested}) {
    const auto measure =
        static_cast<std::size_t>(std::ranges::find(input.measures, name, &Measure::name) - input.measures.begin());
    if (measure == input.measures.size()) continue;
    const auto count = std::ranges::count_if(
        input.stimuli, [&](const MeasuredStimulus& stimulus) { return std::isfinite(stimulus.values[measure]); });
    if (count > max_count) chosen = measure;
    max_count = std::max(max_count, count);
  }
  if (!chosen && !requested.empty())
    throw InputError("no stimulus has a value of '{}', so it cannot be an axis of the Pareto plot", requested);
  return chosen;
}

void mark_pareto_front(const Factorial& factorial, Block& block) {
  const auto get_losses = [&](const Condition& condition) {
    return std::pair(get_loss(factorial, condition, *factorial.spatial),
                     get_loss(factorial, condition, *factorial.perceptual));
  };
  for (Condition& condition : block.conditions) {
    const auto condition_losses = get_losses(condition);
    condition.on_pareto_front = !std::isnan(condition_losses.first + condition_losses.second) &&
                                std::ranges::none_of(block.conditions, [&](const Condition& competitor) {
                                  const auto other = get_losses(competitor);
                                  return other.first <= condition_losses.first &&
                                         other.second <= condition_losses.second && other != condition_losses;
                                });
  }
}

}  // namespace

Factorial compare_factors(FactorialInput input) {
  Factorial factorial{std::move(input)};
  partition_factors(factorial);
  build_blocks(factorial);
  std::vector<std::string> unbalanced_measures;
  for (std::size_t measure = 0; measure < factorial.input.measures.size(); ++measure) {
    bool is_balanced = true;
    for (Block& block : factorial.blocks)
      is_balanced = compute_condition_means(factorial, block, measure) && is_balanced;
    if (!is_balanced) unbalanced_measures.push_back(factorial.input.measures[measure].name);
  }
  if (!unbalanced_measures.empty()) {
    factorial.notes.push_back(
        std::format("The means of {} are not over the same contents in every condition, so a difference "
                    "may come from the contents.",
                    join_truncated(unbalanced_measures)));
  }
  factorial.spatial =
      choose_axis_measure(factorial.input, factorial.input.spatial, {"l1", "rms", "mean", "hausdorff", "l2"});
  factorial.perceptual =
      choose_axis_measure(factorial.input, factorial.input.perceptual, {"dame", "msdm2", "fmpd", "msdm"});
  if (factorial.spatial && factorial.perceptual) {
    for (Block& block : factorial.blocks) mark_pareto_front(factorial, block);
  }
  return factorial;
}

}  // namespace meshjury::report
