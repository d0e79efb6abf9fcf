#include "analysis/statistics/choices/scale_fit.h"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/validation/least_squares.h"

namespace meshjury::statistics {
namespace {

/// Uses conjugate gradients, so that the cost grows with the number of compared pairs and not with the cube of the
/// stimulus count. The method also tolerates the singular Laplacian.
std::vector<double> solve_newton_step(const ScaleCurvature& curvature, std::vector<double> residual) {
  const std::size_t n = residual.size();
  const std::vector<double> diagonal = curvature.compute_diagonal();
  std::vector<double> step(n);
  std::vector<double> direction(n);
  std::vector<double> product(n);
  double initial_residual_norm = 0;
  double previous_residual_norm = 1;
  for (std::size_t iteration = 0; iteration < 4 * n; ++iteration) {
    double residual_norm = 0;
    for (std::size_t i = 0; i < n; ++i) residual_norm += residual[i] * residual[i] / diagonal[i];
    if (iteration == 0) initial_residual_norm = residual_norm;
    if (!(residual_norm > 1e-7 * initial_residual_norm && residual_norm > 1e-20)) break;
    for (std::size_t i = 0; i < n; ++i) {
      direction[i] = residual[i] / diagonal[i] + residual_norm / previous_residual_norm * direction[i];
      product[i] = curvature.prior[i] * direction[i];
    }
    for (std::size_t p = 0; p < curvature.pairs.size(); ++p) {
      const PairCount& pair = curvature.pairs[p];
      const double flow = curvature.weights[p] * (direction[pair.i] - direction[pair.j]);
      product[pair.i] += flow;
      product[pair.j] -= flow;
    }
    const double length = residual_norm / compute_dot_product(direction, product);
    if (!std::isfinite(length)) break;
    for (std::size_t i = 0; i < n; ++i) {
      step[i] += length * direction[i];
      residual[i] -= length * product[i];
    }
    previous_residual_norm = residual_norm;
  }
  return step;
}

}  // namespace

std::vector<double> ScaleCurvature::compute_diagonal() const {
  std::vector<double> sums = prior;
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    sums[pairs[p].i] += weights[p];
    sums[pairs[p].j] += weights[p];
  }
  return sums;
}

ScaleCurvature compute_scale_curvature(const ScaleLikelihood& likelihood, const ScalePrior& prior,
                                       std::span<const double> scores, std::vector<double>* gradient) {
  ScaleCurvature curvature{likelihood.pairs, std::vector<double>(likelihood.pairs.size()),
                           std::vector<double>(scores.size())};
  std::vector<double> slopes(scores.size());
  likelihood.accumulate_derivatives(likelihood, scores, slopes, curvature.weights);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (prior.kind == ScalePrior::Kind::normal) {
      curvature.prior[i] = 1 / (prior.sd * prior.sd);
      slopes[i] -= scores[i] * curvature.prior[i];
    } else if (prior.kind == ScalePrior::Kind::pseudo) {
      curvature.prior[i] = 0.25 / std::pow(std::cosh(scores[i] / 2), 2);
      slopes[i] -= std::tanh(scores[i] / 2) / 2;
    }
  }
  if (gradient) *gradient = std::move(slopes);
  return curvature;
}

std::vector<double> fit_scale(const ScaleLikelihood& likelihood, const ScalePrior& prior, std::vector<double> start,
                              double tolerance) {
  std::vector<double> scores = std::move(start);
  scores.resize(likelihood.stimulus_count);
  std::vector<double> gradient;
  ScaleCurvature curvature = compute_scale_curvature(likelihood, prior, scores, &gradient);
  for (int iteration = 0; iteration < 200; ++iteration) {
    const std::vector<double> step = solve_newton_step(curvature, gradient);
    double max_step = 0;
    for (const double component : step) max_step = std::max(max_step, std::abs(component));
    double max_difference_step = 0;
    for (const PairCount& pair : likelihood.pairs)
      max_difference_step = std::max(max_difference_step, std::abs(step[pair.i] - step[pair.j]));
    const double ascent = compute_dot_product(gradient, step);
    const std::vector<double> from = scores;
    // The directional derivative detects an overshoot, so the likelihood itself, with its logarithms, is never
    // evaluated.
    double length = std::min(1.0, 5 / max_difference_step);
    for (int halving = 0; halving < 30; ++halving, length /= 2) {
      for (std::size_t i = 0; i < scores.size(); ++i) scores[i] = from[i] + length * step[i];
      if (max_step <= tolerance) break;
      curvature = compute_scale_curvature(likelihood, prior, scores, &gradient);
      if (compute_dot_product(gradient, step) > -0.3 * ascent) break;
    }
    if (max_step <= tolerance) break;
  }
  const double centre = compute_mean(scores);
  for (double& score : scores) score -= centre;
  return scores;
}

}  // namespace meshjury::statistics
