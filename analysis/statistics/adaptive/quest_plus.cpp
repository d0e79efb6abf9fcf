#include "analysis/statistics/adaptive/quest_plus.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <ranges>
#include <vector>

namespace meshjury::statistics {
namespace {

double compute_binary_entropy(double p) { return p > 0 && p < 1 ? -p * std::log(p) - (1 - p) * std::log(1 - p) : 0; }

}  // namespace

std::vector<double> compute_quest_posterior(std::span<const Weibull> curves, std::span<const LevelCount> levels) {
  std::vector<LevelCount> shown;
  std::ranges::copy_if(levels, std::back_inserter(shown), [](const auto& level_count) {
    return level_count.correct_count + level_count.incorrect_count > 0;
  });
  std::vector<double> posterior =
      curves | std::views::transform([&](const Weibull& curve) { return compute_log_likelihood(curve, shown); }) |
      std::ranges::to<std::vector>();
  const double peak = std::ranges::max(posterior);
  for (double& value : posterior) value = std::exp(value - peak);
  const double total = std::accumulate(posterior.begin(), posterior.end(), 0.0);
  for (double& value : posterior) value /= total;
  return posterior;
}

// The entropy that an answer is expected to remove is the mutual information between it and the curve.
std::size_t choose_quest_level(std::span<const Weibull> curves, std::span<const LevelCount> levels) {
  const std::vector<double> posterior = compute_quest_posterior(curves, levels);
  std::vector<double> information;
  for (const LevelCount& level : levels) {
    double correct_probability = 0;
    double conditional_entropy = 0;
    for (std::size_t i = 0; i < curves.size(); ++i) {
      if (posterior[i] < 1e-12) continue;
      const double p = curves[i](level.x);
      correct_probability += posterior[i] * p;
      conditional_entropy += posterior[i] * compute_binary_entropy(p);
    }
    information.push_back(compute_binary_entropy(correct_probability) - conditional_entropy);
  }
  return std::ranges::max_element(information) - information.begin();
}

}  // namespace meshjury::statistics
