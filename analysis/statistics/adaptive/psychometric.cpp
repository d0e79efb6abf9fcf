#include "analysis/statistics/adaptive/psychometric.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

namespace meshjury::statistics {
namespace {

/// Returns the i-th of `count` logarithmically spaced slopes. Slopes of 1 to 8 are typical for amplitudes; levels such
/// as bit depths cover a narrow range and are steeper.
double compute_candidate_slope(int i, int count, double range) {
  const double min_slope = std::max(1.0, 1 / range);
  return min_slope * std::pow(std::max(8.0, 16 / range) / min_slope, (i + 0.5) / count);
}

/// The posterior on a grid of cells between two values of the 75% point.
struct ThresholdGrid {
  static constexpr std::size_t cell_count = 60;
  static constexpr int slope_count = 10;
  static constexpr std::array lapse_rates{0.004, 0.016, 0.034,
                                          0.075};  // approximate midpoints of the prior's four quartile intervals

  double from, to;
  std::array<double, cell_count> mass{};
  double log_slope = 0, lapse = 0;

  ThresholdGrid(std::span<const LevelCount> counts, double first, double last, double range) : from(first), to(last) {
    struct Node {
      std::size_t cell;
      double slope, lapse, log_likelihood;
    };
    std::vector<Node> nodes;
    for (std::size_t cell = 0; cell < cell_count; ++cell) {
      for (int i = 0; i < slope_count; ++i) {
        const double slope = compute_candidate_slope(i, slope_count, range);
        for (const double rate : lapse_rates) {
          const Weibull curve = Weibull::make_at_75_percent(get_x(static_cast<double>(cell) + 0.5), slope, rate);
          nodes.push_back({cell, slope, rate, compute_log_likelihood(curve, counts)});
        }
      }
    }
    const double peak = std::ranges::max(nodes, {}, &Node::log_likelihood).log_likelihood;
    for (const Node& node : nodes) {
      const double weight = std::exp(node.log_likelihood - peak);
      mass[node.cell] += weight;
      log_slope += weight * std::log(node.slope);
      lapse += weight * node.lapse;
    }
    const double total = std::accumulate(mass.begin(), mass.end(), 0.0);
    for (double& cell_mass : mass) cell_mass /= total;
    log_slope /= total;
    lapse /= total;
  }

  [[nodiscard]] double get_x(double cell) const { return from + (to - from) * cell / cell_count; }

  [[nodiscard]] double compute_quantile(double probability) const {
    std::size_t cell = 0;
    for (; cell + 1 < cell_count && probability > mass[cell]; ++cell) probability -= mass[cell];
    return get_x(static_cast<double>(cell) + probability / mass[cell]);
  }
};

}  // namespace

Weibull Weibull::make_at_75_percent(double x, double slope, double lapse) {
  Weibull curve{.slope = slope, .lapse = lapse};
  curve.threshold = x - curve.invert_probability(0.75);
  return curve;
}

double Weibull::operator()(double x) const {
  return 1 - lapse - (1 - guess - lapse) * std::exp(-std::exp(std::numbers::ln10 * slope * (x - threshold)));
}

double Weibull::invert_probability(double probability) const {
  return threshold + std::log10(-std::log((1 - lapse - probability) / (1 - guess - lapse))) / slope;
}

double compute_log_likelihood(const Weibull& curve, std::span<const LevelCount> counts) {
  double sum = 0;
  for (const LevelCount& count : counts) {
    const double p = curve(count.x);
    if (count.correct_count > 0) sum += count.correct_count * std::log(p);
    if (count.incorrect_count > 0) sum += count.incorrect_count * std::log(1 - p);
  }
  return sum;
}

std::vector<Weibull> make_candidate_curves(double min_x, double max_x) {
  constexpr int step_count = 48;
  constexpr int slope_count = 4;
  const double range = max_x - min_x;
  std::vector<Weibull> curves;
  for (int step = -step_count / 8; step <= step_count + step_count / 8; ++step) {
    for (int i = 0; i < slope_count; ++i) {
      curves.push_back(Weibull::make_at_75_percent(min_x + range * step / step_count,
                                                   compute_candidate_slope(i, slope_count, range)));
    }
  }
  return curves;
}

ThresholdFit fit_threshold(std::span<const LevelCount> counts, double min_x, double max_x) {
  const double range = max_x - min_x;
  ThresholdGrid grid(counts, min_x - range / 4, max_x + range / 4, range);
  for (int refinement = 0; refinement < 3; ++refinement) {
    const double cell = grid.get_x(1) - grid.get_x(0);
    const double from = std::max(grid.from, grid.compute_quantile(1e-4) - cell);
    const double to = std::min(grid.to, grid.compute_quantile(1 - 1e-4) + cell);
    if (to - from > (grid.to - grid.from) / 3) break;
    grid = ThresholdGrid(counts, from, to, range);
  }
  const double x = grid.compute_quantile(0.5);
  return {x, grid.compute_quantile(0.025), grid.compute_quantile(0.975),
          Weibull::make_at_75_percent(x, std::exp(grid.log_slope), grid.lapse)};
}

}  // namespace meshjury::statistics
