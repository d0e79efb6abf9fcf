#include "analysis/statistics/factorial/reml_equations.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "analysis/statistics/basic/descriptive.h"

namespace meshjury::statistics::factorial {
namespace {

constexpr double covariance_tolerance = 1e-6;
constexpr int max_solver_iteration_count = 2000;

/// Returns centered sign vectors, scaled so that the expectation of z z' is the centering matrix.
VectorBatch generate_sign_probes(std::size_t size, std::size_t seed) {
  std::mt19937_64 generator(seed);
  VectorBatch probes(size);
  for (BatchRow& row : probes) {
    const std::uint64_t bits = generator();
    for (std::size_t column = 0; column < batch_width; ++column) row[column] = ((bits >> column) & 1U) != 0 ? 1 : -1;
  }
  center_vectors(probes);
  BatchRow scales = compute_dot_products(probes, probes);
  for (double& scale : scales.values) scale = scale > 0 ? std::sqrt(static_cast<double>(size - 1) / scale) : 0;
  for (BatchRow& row : probes) row = scales * row;
  return probes;
}

VectorBatch generate_unit_probes(std::size_t size, std::size_t first_index) {
  VectorBatch probes(size);
  for (std::size_t i = first_index; i < std::min(size, first_index + batch_width); ++i) probes[i][i - first_index] = 1;
  return probes;
}

void store_columns(DenseMatrix& matrix, std::size_t first_column, const VectorBatch& batch) {
  const std::size_t width = std::min(batch_width, matrix.column_count - first_column);
  for (std::size_t row = 0; row < batch.size(); ++row)
    for (std::size_t i = 0; i < width; ++i) matrix[row, first_column + i] = batch[row][i];
}

}  // namespace

ScoreStatistics summarize_scores(const CellTable& table, std::span<const double> scores) {
  ScoreStatistics result{compute_mean(scores), VectorBatch(table.get_stimulus_count()),
                         VectorBatch(table.observer_count)};
  for (std::size_t stimulus = 0; stimulus < table.get_stimulus_count(); ++stimulus) {
    const double stimulus_mean =
        compute_mean(scores.subspan(table.vote_offsets[stimulus], table.get_vote_count(stimulus)));
    result.stimulus_means[stimulus][0] = stimulus_mean - result.grand_mean;
    for (std::size_t vote = table.vote_offsets[stimulus]; vote < table.vote_offsets[stimulus + 1]; ++vote) {
      const double deviation = scores[vote] - stimulus_mean;
      result.observer_deviations[table.vote_observers[vote]][0] += deviation;
      result.within_sum_of_squares += deviation * deviation;
    }
  }
  return result;
}

RemlEquations::RemlEquations(const CellTable& table, const FixedEffects& fixed, const IncidenceMatrix& incidence,
                             const ComponentVector& ratios)
    : table_(&table),
      incidence_(&incidence),
      stimulus_model_(table, fixed, ratios[content_component], ratios[stimulus_component]),
      observer_ratio_(ratios[observer_component]) {}

// M = diag(observer vote counts) - F' diag(stimulus vote counts) F + F' Q F.
RemlEquations::ObserverProduct RemlEquations::multiply_observer_matrix(const VectorBatch& values) const {
  VectorBatch means = incidence_->average_by_stimulus(values);
  VectorBatch projected = stimulus_model_.apply_projection(means);
  for (std::size_t stimulus = 0; stimulus < means.size(); ++stimulus)
    means[stimulus] = projected[stimulus] - static_cast<double>(table_->get_vote_count(stimulus)) * means[stimulus];
  VectorBatch product = incidence_->distribute_to_observers(means);
  for (std::size_t observer = 0; observer < product.size(); ++observer)
    product[observer] += incidence_->get_observer_vote_counts()[observer] * values[observer];
  return {std::move(product), std::move(projected)};
}

// The intercept absorbs a constant, so A 1 = 1 and the iteration is restricted to centered vectors.
VectorBatch RemlEquations::solve_observer_system(VectorBatch right_side, double tolerance) {
  if (observer_ratio_ == 0) return right_side;
  VectorBatch residual = std::move(right_side);
  const BatchRow thresholds = (tolerance * tolerance) * compute_dot_products(residual, residual);
  VectorBatch solution(residual.size(), center_vectors(residual));
  VectorBatch direction(residual.size());
  VectorBatch preconditioned(residual.size());
  BatchRow previous_products;
  for (int iteration = 0; iteration < max_solver_iteration_count; ++iteration) {
    center_vectors(residual);
    const BatchRow norms = compute_dot_products(residual, residual);
    for (std::size_t i = 0; i < residual.size(); ++i)
      preconditioned[i] = (1 / (1 + observer_ratio_ * incidence_->get_observer_vote_counts()[i])) * residual[i];
    center_vectors(preconditioned);
    BatchRow products = compute_dot_products(residual, preconditioned);
    BatchRow momentum;
    for (std::size_t column = 0; column < batch_width; ++column) {
      if (norms[column] <= thresholds[column]) products[column] = 0;
      if (previous_products[column] > 0) momentum[column] = products[column] / previous_products[column];
    }
    if (products.values == BatchRow().values) return solution;
    for (std::size_t i = 0; i < residual.size(); ++i) direction[i] = preconditioned[i] + momentum * direction[i];
    VectorBatch image = direction;
    add_scaled(image, observer_ratio_, multiply_observer_matrix(direction).product);
    BatchRow steps = compute_dot_products(direction, image);
    for (std::size_t column = 0; column < batch_width; ++column)
      steps[column] = steps[column] > 0 ? products[column] / steps[column] : 0;
    for (std::size_t i = 0; i < residual.size(); ++i) {
      solution[i] += steps * direction[i];
      residual[i] -= steps * image[i];
    }
    previous_products = products;
  }
  has_converged_ = false;
  return solution;
}

ProjectedScores RemlEquations::project_scores(const ScoreStatistics& scores, double tolerance) {
  const VectorBatch projected_means = stimulus_model_.apply_projection(scores.stimulus_means);
  VectorBatch right_side = incidence_->distribute_to_observers(projected_means);
  add_scaled(right_side, 1, scores.observer_deviations);
  ProjectedScores result;
  const VectorBatch& solution = result.sums[observer_component] = solve_observer_system(right_side, tolerance);
  result.adjusted_means = scores.stimulus_means;
  add_scaled(result.adjusted_means, -observer_ratio_, incidence_->average_by_stimulus(solution));
  result.sums[stimulus_component] = stimulus_model_.apply_projection(result.adjusted_means);
  result.sums[content_component] = stimulus_model_.sum_by_content(result.sums[stimulus_component]);
  for (std::size_t k = 0; k < component_count; ++k)
    result.squared_norms[k] = compute_dot_products(result.sums[k], result.sums[k])[0];
  result.sum_of_squares = scores.within_sum_of_squares +
                          compute_dot_products(scores.stimulus_means, projected_means)[0] -
                          observer_ratio_ * compute_dot_products(right_side, solution)[0];
  return result;
}

std::vector<double> RemlEquations::estimate_coefficients(const ProjectedScores& projected) const {
  std::vector<double> coefficients;
  for (const BatchRow& row : stimulus_model_.estimate_coefficients(projected.adjusted_means))
    coefficients.push_back(row[0]);
  return coefficients;
}

// Column k of each batch belongs to the working vector w_k = V_k P y.
DenseMatrix RemlEquations::compute_quadratic_forms(const ProjectedScores& projected, double tolerance) {
  VectorBatch means(table_->get_stimulus_count());
  for (std::size_t stimulus = 0; stimulus < means.size(); ++stimulus) {
    means[stimulus][content_component] = projected.sums[content_component][table_->stimulus_contents[stimulus]][0];
    means[stimulus][stimulus_component] = projected.sums[stimulus_component][stimulus][0];
  }
  const VectorBatch& observer_sums = projected.sums[observer_component];
  const VectorBatch projected_means = stimulus_model_.apply_projection(means);
  VectorBatch right_side = incidence_->distribute_to_observers(projected_means);
  static_assert(observer_component == 0);
  add_scaled(right_side, 1, multiply_observer_matrix(observer_sums).product);
  const VectorBatch solution = solve_observer_system(right_side, tolerance);

  DenseMatrix forms(component_count, component_count);
  for (std::size_t j = 0; j < component_count; ++j) {
    for (std::size_t observer = 0; observer < solution.size(); ++observer)
      forms[observer_component, j] += observer_sums[observer][0] * solution[observer][j];
    for (std::size_t i = 1; i <= j; ++i) {
      for (std::size_t stimulus = 0; stimulus < means.size(); ++stimulus)
        forms[i, j] += means[stimulus][i] * projected_means[stimulus][j];
      for (std::size_t observer = 0; observer < solution.size(); ++observer)
        forms[i, j] -= observer_ratio_ * right_side[observer][i] * solution[observer][j];
    }
    for (std::size_t i = 0; i < j; ++i) forms[j, i] = forms[i, j];
  }
  return forms;
}

// tr(P V_o) = tr(A^-1 M), and otherwise tr(P V_k) = tr(P_0 V_k) - observer_ratio * tr(A^-1 Z_o' P_0 V_k P_0 Z_o).
std::vector<ComponentVector> RemlEquations::sample_traces(std::size_t probe_count, double tolerance) {
  const std::size_t size = table_->observer_count;
  const bool is_exact = probe_count >= size;
  const auto [content_trace, stimulus_trace] = stimulus_model_.compute_traces();
  std::vector<ComponentVector> samples(is_exact ? 1 : probe_count, {0, content_trace, stimulus_trace});
  const std::size_t used_count = std::min(probe_count, size);
  for (std::size_t first = 0; first < used_count; first += batch_width) {
    const VectorBatch probes = is_exact ? generate_unit_probes(size, first) : generate_sign_probes(size, first);
    const VectorBatch solution = solve_observer_system(probes, tolerance);
    const ObserverProduct left = multiply_observer_matrix(probes);
    const VectorBatch right = stimulus_model_.apply_projection(incidence_->average_by_stimulus(solution));
    const BatchRow observer_terms = compute_dot_products(left.product, solution);
    const BatchRow stimulus_terms = compute_dot_products(left.projected, right);
    const BatchRow content_terms =
        compute_dot_products(stimulus_model_.sum_by_content(left.projected), stimulus_model_.sum_by_content(right));
    for (std::size_t column = 0; column < std::min(batch_width, used_count - first); ++column) {
      ComponentVector& sample = samples[is_exact ? 0 : first + column];
      sample[observer_component] += observer_terms[column];
      sample[content_component] -= observer_ratio_ * content_terms[column];
      sample[stimulus_component] -= observer_ratio_ * stimulus_terms[column];
    }
  }
  return samples;
}

// The coefficients are K' y for a weight matrix K, and the derivative of their covariance is K' V_k K.
CoefficientCovariance RemlEquations::compute_covariance() {
  const DenseMatrix& base = stimulus_model_.get_covariance();
  const std::size_t rank = base.row_count;
  std::array<DenseMatrix, component_count> weights{DenseMatrix(table_->observer_count, rank),
                                                   DenseMatrix(table_->content_count, rank),
                                                   DenseMatrix(table_->get_stimulus_count(), rank)};
  CoefficientCovariance result{DenseMatrix(rank, rank), {}};
  for (std::size_t first = 0; first < rank; first += batch_width) {
    VectorBatch columns(rank);
    for (std::size_t row = 0; row < rank; ++row)
      for (std::size_t i = 0; i < std::min(batch_width, rank - first); ++i) columns[row][i] = base[row, first + i];
    VectorBatch stimulus_weights = stimulus_model_.apply_precision(stimulus_model_.predict_means(columns));
    const VectorBatch observer_weights =
        solve_observer_system(incidence_->distribute_to_observers(stimulus_weights), covariance_tolerance);
    const VectorBatch means = incidence_->average_by_stimulus(observer_weights);
    add_scaled(stimulus_weights, -observer_ratio_, stimulus_model_.apply_projection(means));
    add_scaled(columns, observer_ratio_, stimulus_model_.estimate_coefficients(means));
    store_columns(result.matrix, first, columns);
    store_columns(weights[observer_component], first, observer_weights);
    store_columns(weights[content_component], first, stimulus_model_.sum_by_content(stimulus_weights));
    store_columns(weights[stimulus_component], first, stimulus_weights);
  }
  for (std::size_t k = 0; k < component_count; ++k)
    result.derivatives[k] = compute_cross_product(weights[k], weights[k]);
  return result;
}

}  // namespace meshjury::statistics::factorial
