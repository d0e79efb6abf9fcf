#include <algorithm>
#include <cmath>

#include "experiment/simulation/simulation.h"

namespace meshjury::experiment {
namespace {

// Returns the scores of an undistorted and of a maximally distorted stimulus.
std::pair<double, double> get_score_range(const Protocol& protocol) {
  const Scale& scale = protocol.scale;
  const double span = scale.high - scale.low;
  switch (protocol.method->response) {
    case ResponseKind::choice:
    case ResponseKind::order:
      return {0, -6};
    case ResponseKind::name:
      return {0.7, 1.4};
    default:
      if (!protocol.method->higher_is_better) return {0, 0.8 * span};
      if (protocol.method->judges_second_against_first) return {0, scale.low};
      return {scale.high - 0.05 * span, scale.low};
  }
}

}  // namespace

double get_undistorted_score(const Protocol& protocol) { return get_score_range(protocol).first; }

GroundTruth derive_truth_from_errors(const Protocol& protocol,
                                     const std::vector<std::vector<double>>& relative_errors) {
  std::vector<double> positive;
  for (const auto& steps : relative_errors)
    std::ranges::copy_if(steps, std::back_inserter(positive), [](double e) { return e > 0; });
  std::ranges::sort(positive);
  // The study's median error maps to the middle of the scale, as it would after a pilot.
  const double median = positive.empty() ? 1 : positive[positive.size() / 2];
  const auto [best_score, worst_score] = get_score_range(protocol);
  GroundTruth truth{relative_errors, /*from_geometry=*/true};
  for (auto& steps : truth.scores) {
    for (double& score : steps) score = worst_score + (best_score - worst_score) / (1 + std::pow(score / median, 1.3));
  }
  return truth;
}

}  // namespace meshjury::experiment
