#include "analysis/statistics/validation/mapping.h"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/validation/least_squares.h"
#include "analysis/statistics/validation/logistic_search.h"
#include "analysis/statistics/validation/monotone_cubic.h"

namespace meshjury::statistics {
namespace {

bool is_logistic_mapping_monotone(const Mapping& mapping) {
  const auto compute_derivative = [&](double z) {
    const double step = LogisticStep{mapping.step_slope, mapping.step_centre}(z);
    return mapping.polynomial[1] + mapping.step_height * mapping.step_slope * step * (1 - step);
  };
  const auto [min_derivative, max_derivative] = std::minmax(
      {compute_derivative(0), compute_derivative(1), compute_derivative(std::clamp(mapping.step_centre, 0.0, 1.0))});
  return min_derivative >= 0 || max_derivative <= 0;
}

/// Fits the linear parameters of `mapping` for a fixed `step`.
void fit_with_step(Mapping& mapping, const LogisticStep& step, const std::vector<double>& z,
                   const std::vector<double>& y) {
  std::vector<std::vector<double>> columns{std::vector<double>(z.size(), 1)};
  if (mapping.kind == MappingKind::logistic5) columns.push_back(z);
  std::ranges::transform(z, columns.emplace_back(z.size()).begin(), step);
  const std::vector<double> coefficients = solve_least_squares(std::move(columns), y).coefficients;
  std::copy(coefficients.begin(), coefficients.end() - 1, mapping.polynomial.begin());
  mapping.step_height = coefficients.back();
  mapping.step_slope = step.slope;
  mapping.step_centre = step.centre;
  mapping.on_search_boundary = step.on_boundary;
  mapping.monotone = is_logistic_mapping_monotone(mapping);
}

}  // namespace

std::string_view get_mapping_name(MappingKind kind) {
  constexpr std::array names{"linear", "logistic4", "logistic5", "cubic"};
  return names[static_cast<std::size_t>(kind)];
}

int get_parameter_count(MappingKind kind) { return std::array{2, 4, 5, 4}[static_cast<std::size_t>(kind)]; }

double Mapping::operator()(double x) const {
  const double z = (x - x_min) / (x_max - x_min);
  const double step = step_height != 0 ? step_height * LogisticStep{step_slope, step_centre}(z) : 0;
  return polynomial[0] + z * (polynomial[1] + z * (polynomial[2] + z * polynomial[3])) + step;
}

std::vector<double> Mapping::get_parameters() const {
  const double range = x_max - x_min;
  const double line_slope = polynomial[1] / range;
  const double intercept = polynomial[0] - line_slope * x_min;
  const double centre = x_min + step_centre * range;
  const double steepness = std::abs(step_slope) / range;
  const double rise = step_slope > 0 ? step_height : -step_height;
  const double middle = intercept + step_height / 2;
  if (kind == MappingKind::linear) return {intercept, line_slope};
  if (kind == MappingKind::logistic4) return {middle + rise / 2, middle - rise / 2, centre, 1 / steepness};
  if (kind == MappingKind::logistic5) return {rise, steepness, centre, line_slope, middle};
  return {polynomial.begin(), polynomial.end()};
}

std::array<Mapping, 4> fit_mappings(std::span<const double> x, std::span<const double> y) {
  const auto [x_min, x_max] = std::ranges::minmax(x);
  const std::vector<double> z = normalize_to_unit_range(x);
  const std::vector<double> scores(y.begin(), y.end());

  std::array<Mapping, 4> mappings;
  for (std::size_t i = 0; i < mappings.size(); ++i) mappings[i] = {all_mapping_kinds[i], x_min, x_max};
  auto& [linear, logistic4, logistic5, cubic] = mappings;
  std::ranges::copy(solve_least_squares({std::vector<double>(z.size(), 1), z}, scores).coefficients,
                    linear.polynomial.begin());
  const std::array<LogisticStep, 2> steps = fit_logistic_steps(z, scores);
  fit_with_step(logistic4, steps[0], z, scores);
  fit_with_step(logistic5, steps[1], z, scores);
  cubic = fit_cubic_mapping(x, y);
  return mappings;
}

Mapping fit_cubic_mapping(std::span<const double> x, std::span<const double> y) {
  const auto [x_min, x_max] = std::ranges::minmax(x);
  return {MappingKind::cubic, x_min, x_max, fit_monotone_cubic(normalize_to_unit_range(x), y)};
}

std::vector<double> normalize_to_unit_range(std::span<const double> x) {
  const auto [x_min, x_max] = std::ranges::minmax(x);
  std::vector<double> z(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) z[i] = (x[i] - x_min) / (x_max - x_min);
  return z;
}

}  // namespace meshjury::statistics
