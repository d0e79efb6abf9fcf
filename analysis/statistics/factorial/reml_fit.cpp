#include "analysis/statistics/factorial/reml_fit.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>
#include <utility>

#include "analysis/statistics/basic/descriptive.h"

namespace meshjury::statistics::factorial {
namespace {

using ComponentMask = std::array<bool, component_count>;

constexpr double max_variance_ratio = 1e6;
constexpr double target_approximation_error = 0.002;
/// Limits on the number of probes times the cost of one product with the incidence matrix.
constexpr std::size_t max_default_exact_work = 300'000;
constexpr std::size_t max_probe_work = 40'000'000;

/// The relative tolerances of the solves for the scores, the traces and the average information.
struct SolverTolerances {
  double scores;
  double traces;
  double information;
};

struct RemlProblem {
  const CellTable* table;
  const FixedEffects* fixed;
  IncidenceMatrix incidence;
  ScoreStatistics scores;
  double residual_df;
  std::array<std::size_t, component_count> level_counts;
  ComponentMask is_identifiable{};
  std::size_t probe_count = 0;

  [[nodiscard]] RemlEquations build_equations(const ComponentVector& ratios) const {
    return {*table, *fixed, incidence, ratios};
  }
  [[nodiscard]] bool has_exact_traces() const { return probe_count >= table->observer_count; }
  [[nodiscard]] SolverTolerances get_tolerances() const {
    return has_exact_traces() ? SolverTolerances{1e-9, 1e-9, 1e-8} : SolverTolerances{1e-7, 1e-5, 1e-3};
  }
};

/// The derivatives of the profiled REML deviance at `ratios`.
struct RemlIterate {
  ComponentVector ratios{};
  ProjectedScores projected;
  double residual_variance = 0;
  std::vector<ComponentVector> trace_samples;
  ComponentVector traces{};
  ComponentVector gradient{};
  DenseMatrix quadratic_forms;
  DenseMatrix information;  ///< the average of the observed and the expected Hessian
};

ComponentVector average_samples(const std::vector<ComponentVector>& samples) {
  ComponentVector average{};
  for (const ComponentVector& sample : samples)
    for (std::size_t k = 0; k < component_count; ++k) average[k] += sample[k] / static_cast<double>(samples.size());
  return average;
}

/// Returns `forms` with the residual variance profiled out.
DenseMatrix profile_quadratic_forms(DenseMatrix forms, const ProjectedScores& projected) {
  for (std::size_t i = 0; i < component_count; ++i)
    for (std::size_t j = 0; j < component_count; ++j)
      forms[i, j] -= projected.squared_norms[i] * projected.squared_norms[j] / projected.sum_of_squares;
  return forms;
}

/// Inverts the rows and columns in `mask`. The others are zero in the result.
std::optional<DenseMatrix> invert_masked(DenseMatrix matrix, const ComponentMask& mask) {
  for (std::size_t i = 0; i < component_count; ++i)
    for (std::size_t j = 0; j < component_count; ++j)
      if (!mask[i] || !mask[j]) matrix[i, j] = i == j ? 1 : 0;
  std::optional<DenseMatrix> inverse = invert_positive_definite(matrix);
  for (std::size_t k = 0; k < component_count; ++k)
    if (inverse && !mask[k]) (*inverse)[k, k] = 0;
  return inverse;
}

ComponentMask mask_positive_ratios(const ComponentVector& ratios) {
  return {ratios[0] > 0, ratios[1] > 0, ratios[2] > 0};
}

/// A variance is identifiable if its P V_k P is independent of P and of the earlier components' matrices. The average
/// information of generic scores has the same rank as those matrices, so pseudo-random scores reveal it.
std::array<VarianceState, component_count> classify_components(const RemlProblem& problem) {
  std::vector<double> scores(problem.table->scores.size());
  std::minstd_rand generator(static_cast<std::uint_fast32_t>(scores.size()));
  for (double& score : scores) score = std::fmod(std::sqrt(static_cast<double>(generator())), 1.0);
  RemlEquations equations = problem.build_equations({});
  const ProjectedScores projected = equations.project_scores(summarize_scores(*problem.table, scores), 0);
  const DenseMatrix forms = equations.compute_quadratic_forms(projected, 0);
  DenseMatrix information = profile_quadratic_forms(forms, projected);
  std::array<VarianceState, component_count> states{};
  for (std::size_t k = 0; k < component_count; ++k) {
    if (problem.level_counts[k] < 2) {
      states[k] = VarianceState::single_level;
    } else if (projected.squared_norms[k] < 1e-12 * projected.sum_of_squares) {
      states[k] = VarianceState::absorbed;
    } else if (information[k, k] < 1e-9 * forms[k, k]) {
      states[k] = VarianceState::pooled;
    } else {
      for (std::size_t i = k + 1; i < component_count; ++i)
        for (std::size_t j = k + 1; j < component_count; ++j)
          information[i, j] -= information[i, k] * information[k, j] / information[k, k];
    }
  }
  return states;
}

std::expected<RemlIterate, ModelFailure> evaluate_ratios(const RemlProblem& problem, const ComponentVector& ratios) {
  if (std::ranges::max(ratios) > max_variance_ratio) return std::unexpected(ModelFailure::no_residual_variance);
  RemlEquations equations = problem.build_equations(ratios);
  if (!equations.is_valid()) return std::unexpected(ModelFailure::not_converged);
  const SolverTolerances tolerances = problem.get_tolerances();
  RemlIterate iterate{ratios, equations.project_scores(problem.scores, tolerances.scores)};
  const double total_sum_of_squares =
      problem.scores.within_sum_of_squares +
      compute_dot_products(problem.scores.stimulus_means, problem.scores.stimulus_means)[0];
  if (!(iterate.projected.sum_of_squares > 1e-12 * total_sum_of_squares))
    return std::unexpected(ModelFailure::no_residual_variance);
  iterate.residual_variance = iterate.projected.sum_of_squares / problem.residual_df;
  iterate.trace_samples = equations.sample_traces(problem.probe_count, tolerances.traces);
  iterate.traces = average_samples(iterate.trace_samples);
  iterate.quadratic_forms = equations.compute_quadratic_forms(iterate.projected, tolerances.information);
  iterate.information = profile_quadratic_forms(iterate.quadratic_forms, iterate.projected);
  for (double& value : iterate.information.values) value /= iterate.residual_variance;
  for (std::size_t k = 0; k < component_count; ++k) {
    iterate.gradient[k] = iterate.traces[k] - iterate.projected.squared_norms[k] / iterate.residual_variance;
    // This ridge keeps the information invertible if a component's predicted effects are all zero.
    iterate.information[k, k] += 1e-7 * (iterate.traces[k] * iterate.traces[k] / problem.residual_df +
                                         iterate.quadratic_forms[k, k] / iterate.residual_variance);
  }
  if (!equations.is_valid()) return std::unexpected(ModelFailure::not_converged);
  return iterate;
}

/// Returns the ratios after two of MacKay's multiplicative updates, which are reliable far from the optimum.
ComponentVector compute_initial_ratios(const RemlProblem& problem) {
  constexpr double tolerance = 1e-3;
  ComponentVector ratios{};
  for (std::size_t k = 0; k < component_count; ++k) ratios[k] = problem.is_identifiable[k] ? 0.5 : 0;
  for (int iteration = 0; iteration < 2; ++iteration) {
    RemlEquations equations = problem.build_equations(ratios);
    if (!equations.is_valid()) break;
    const ProjectedScores projected = equations.project_scores(problem.scores, tolerance);
    const ComponentVector traces = average_samples(equations.sample_traces(problem.probe_count, tolerance));
    for (std::size_t k = 0; k < component_count; ++k)
      if (traces[k] > 0 && projected.sum_of_squares > 0)
        ratios[k] *= std::clamp(
            projected.squared_norms[k] * problem.residual_df / (projected.sum_of_squares * traces[k]), 0.01, 100.0);
  }
  return ratios;
}

/// Minimizes the quadratic model subject to lower bounds on the step, by trying each of the 8 active sets.
ComponentVector compute_newton_step(const RemlProblem& problem, const RemlIterate& iterate) {
  ComponentVector bounds{};
  for (std::size_t k = 0; k < component_count; ++k) {
    // A ratio reaches zero in one step only if its effects are already shrunk by more than half.
    const bool is_small = 2 * iterate.ratios[k] * iterate.traces[k] < static_cast<double>(problem.level_counts[k] - 1);
    bounds[k] = -iterate.ratios[k] * (is_small ? 1 : 0.8);
  }
  ComponentVector best_step{};
  double best_change = 0;
  for (unsigned bits = 0; bits < 1U << component_count; ++bits) {
    ComponentMask is_free{};
    ComponentVector step{};
    for (std::size_t k = 0; k < component_count; ++k) {
      is_free[k] = problem.is_identifiable[k] && ((bits >> k) & 1U) != 0;
      if (!is_free[k]) step[k] = bounds[k];
    }
    const std::optional<DenseMatrix> inverse = invert_masked(iterate.information, is_free);
    if (!inverse) continue;
    ComponentVector slope = iterate.gradient;
    for (std::size_t k = 0; k < component_count; ++k)
      slope[k] += compute_dot_product(iterate.information.get_row(k), step);
    for (std::size_t k = 0; k < component_count; ++k) step[k] -= compute_dot_product(inverse->get_row(k), slope);
    double change = 0;
    for (std::size_t k = 0; k < component_count; ++k)
      change += step[k] * (iterate.gradient[k] + compute_dot_product(iterate.information.get_row(k), step) / 2);
    if (change < best_change && std::ranges::equal(step, bounds, std::ranges::greater_equal())) {
      best_change = change;
      best_step = step;
    }
  }
  return best_step;
}

std::expected<RemlIterate, ModelFailure> minimize_deviance(const RemlProblem& problem, ComponentVector ratios) {
  constexpr int max_iteration_count = 300;
  const double tolerance = problem.has_exact_traces() ? 1e-9 : 1e-5;
  ComponentVector previous_step{};
  double previous_slope = 0;
  for (int iteration = 0; iteration < max_iteration_count; ++iteration) {
    auto iterate = evaluate_ratios(problem, ratios);
    if (!iterate) return iterate;
    ComponentVector step = compute_newton_step(problem, *iterate);
    const double slope = compute_dot_product(iterate->gradient, step);
    // Rounding errors can exceed the tolerance if the ratios are extreme, so it is relaxed after 50 iterations.
    if (-slope < (iteration < 50 ? tolerance : 1e-4)) return iterate;
    const double final_slope = compute_dot_product(iterate->gradient, previous_step);
    if (previous_slope < 0 && final_slope > -previous_slope / 2) {
      // The previous step overshot the minimum along its direction: backtrack to the secant estimate.
      const double fraction = std::min(0.5, final_slope / (final_slope - previous_slope));
      for (std::size_t k = 0; k < component_count; ++k) step[k] = -fraction * previous_step[k];
      previous_slope = 0;
    } else {
      previous_slope = slope;
    }
    previous_step = step;
    for (std::size_t k = 0; k < component_count; ++k) ratios[k] = std::max(0.0, ratios[k] + step[k]);
  }
  return std::unexpected(ModelFailure::not_converged);
}

double estimate_approximation_error(const RemlIterate& iterate) {
  const auto inverse = invert_masked(iterate.information, mask_positive_ratios(iterate.ratios));
  if (iterate.trace_samples.size() < 2 || !inverse) return 0;
  double error = 0;
  for (std::size_t k = 0; k < component_count; ++k) {
    if (iterate.ratios[k] == 0) continue;
    std::vector<double> shifts;
    shifts.reserve(iterate.trace_samples.size());
    for (const ComponentVector& sample : iterate.trace_samples)
      shifts.push_back(compute_dot_product(inverse->get_row(k), sample));
    const double scale = std::max(iterate.ratios[k], 2.5 * std::sqrt(2 * (*inverse)[k, k]));
    error = std::max(error, compute_sd(shifts) / std::sqrt(static_cast<double>(shifts.size())) / scale);
  }
  return error;
}

/// Minimizes the deviance, and raises `problem.probe_count` until the traces are accurate enough.
std::expected<RemlIterate, ModelFailure> estimate_ratios(RemlProblem& problem) {
  auto iterate = minimize_deviance(problem, compute_initial_ratios(problem));
  const std::size_t max_probe_count = max_probe_work / problem.incidence.get_product_cost();
  while (iterate && problem.probe_count < max_probe_count) {
    const double excess = estimate_approximation_error(*iterate) / target_approximation_error;
    // The error estimate from one batch has only 3 degrees of freedom, so it must be far below the target.
    if (excess <= (problem.probe_count > batch_width ? 1 : 0.1)) break;
    const double required_count = static_cast<double>(problem.probe_count) * std::max(2.0, 1.2 * excess * excess);
    problem.probe_count = static_cast<std::size_t>(std::min(required_count, static_cast<double>(max_probe_count)));
    iterate = minimize_deviance(problem, iterate->ratios);
  }
  return iterate;
}

/// Returns the inverse of the observed Hessian, with the traces differentiated by forward differences. If that is not
/// positive definite, returns the inverse of the average information.
std::optional<DenseMatrix> invert_hessian(const RemlProblem& problem, const RemlIterate& iterate) {
  const ComponentMask is_positive = mask_positive_ratios(iterate.ratios);
  DenseMatrix hessian = iterate.information;
  for (std::size_t j = 0; j < component_count; ++j) {
    if (!is_positive[j]) continue;
    // The traces vary on the scale of level_count / trace, which is at least the ratio.
    const double step = 1e-4 * static_cast<double>(problem.level_counts[j]) / iterate.traces[j];
    ComponentVector ratios = iterate.ratios;
    ratios[j] += step;
    RemlEquations equations = problem.build_equations(ratios);
    if (!equations.is_valid()) return std::nullopt;
    const ComponentVector traces =
        average_samples(equations.sample_traces(problem.probe_count, problem.get_tolerances().traces));
    for (std::size_t i = 0; i < component_count; ++i) {
      const double half =
          ((traces[i] - iterate.traces[i]) / step + iterate.quadratic_forms[i, j] / iterate.residual_variance) / 2;
      hessian[i, j] += half;
      hessian[j, i] += half;
    }
  }
  if (auto inverse = invert_masked(hessian, is_positive)) return inverse;
  return invert_masked(iterate.information, is_positive);
}

}  // namespace

std::expected<RemlFit, ModelFailure> fit_reml(const CellTable& table, const FixedEffects& fixed,
                                              std::size_t min_probe_count) {
  if (std::ranges::min(table.scores) == std::ranges::max(table.scores))
    return std::unexpected(ModelFailure::constant_scores);
  if (table.scores.size() <= fixed.columns.size()) return std::unexpected(ModelFailure::no_residual_df);
  RemlProblem problem{&table,
                      &fixed,
                      IncidenceMatrix(table),
                      summarize_scores(table, table.scores),
                      static_cast<double>(table.scores.size() - fixed.columns.size()),
                      {table.observer_count, table.content_count, table.get_stimulus_count()}};
  const auto states = classify_components(problem);
  for (std::size_t k = 0; k < component_count; ++k) problem.is_identifiable[k] = states[k] == VarianceState::estimated;
  const bool is_small = table.observer_count * problem.incidence.get_product_cost() <= max_default_exact_work;
  problem.probe_count = is_small ? table.observer_count : min_probe_count;
  const auto iterate = estimate_ratios(problem);
  if (!iterate) return std::unexpected(iterate.error());

  RemlEquations equations = problem.build_equations(iterate->ratios);
  RemlFit fit;
  fit.residual_variance = iterate->residual_variance;
  fit.residual_df = problem.residual_df;
  fit.coefficients = equations.estimate_coefficients(iterate->projected);
  fit.coefficients[0] += problem.scores.grand_mean;
  fit.covariance = equations.compute_covariance();
  std::optional<DenseMatrix> inverse_hessian = invert_hessian(problem, *iterate);
  if (!inverse_hessian || !equations.is_valid()) return std::unexpected(ModelFailure::not_converged);
  fit.inverse_hessian = std::move(*inverse_hessian);
  fit.approximation_error = estimate_approximation_error(*iterate);
  for (std::size_t k = 0; k < component_count; ++k) {
    const double ratio = iterate->ratios[k];
    fit.components[k] = {ratio * fit.residual_variance,
                         problem.is_identifiable[k] && ratio == 0 ? VarianceState::zero : states[k]};
    fit.log_residual_gradient[k] = -iterate->projected.squared_norms[k] / iterate->projected.sum_of_squares;
    for (const BatchRow& row : iterate->projected.sums[k]) fit.random_effects[k].push_back(ratio * row[0]);
  }
  return fit;
}

}  // namespace meshjury::statistics::factorial
