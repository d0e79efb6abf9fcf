#include "analysis/statistics/validation/pan_model.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "analysis/statistics/validation/least_squares.h"
#include "analysis/statistics/validation/line_search.h"

namespace meshjury::statistics {

double PanModel::operator()(double geometry, double texture) const {
  const double full_geometry_quality = min_quality + (max_quality - min_quality) * texture;
  return 1 /
         (1 / full_geometry_quality + (1 / min_quality - 1 / full_geometry_quality) * std::pow(1 - geometry, exponent));
}

// Q is m times a function of M / m and c, so m is linear and the other two are searched, one inside the other.
PanModel fit_pan_model(std::span<const double> geometry, std::span<const double> texture,
                       std::span<const double> scores) {
  std::vector<double> coarseness(scores.size());
  std::vector<double> shape(scores.size());
  PanModel model;
  const auto compute_error_for_ratio = [&](double log_ratio) {
    const double ratio = std::exp(log_ratio);
    for (std::size_t i = 0; i < shape.size(); ++i) {
      const double full_geometry_quality = 1 + (ratio - 1) * texture[i];
      shape[i] = full_geometry_quality / (1 + (full_geometry_quality - 1) * coarseness[i]);
    }
    model.min_quality = compute_dot_product(shape, scores) / compute_dot_product(shape, shape);
    model.max_quality = ratio * model.min_quality;
    double sse = 0;
    for (std::size_t i = 0; i < shape.size(); ++i) sse += std::pow(scores[i] - model.min_quality * shape[i], 2);
    return sse;
  };
  const auto compute_error_for_exponent = [&](double log_exponent) {
    model.exponent = std::exp(log_exponent);
    std::ranges::transform(geometry, coarseness.begin(), [&](double g) { return std::pow(1 - g, model.exponent); });
    return compute_error_for_ratio(find_line_minimum(compute_error_for_ratio, 0, std::log(1000), 30));
  };
  compute_error_for_exponent(find_line_minimum(compute_error_for_exponent, std::log(0.02), std::log(200), 30));
  return model;
}

}  // namespace meshjury::statistics
