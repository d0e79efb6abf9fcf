#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

namespace meshjury::statistics {

enum class MappingKind { linear, logistic4, logistic5, cubic };

inline constexpr std::array all_mapping_kinds{MappingKind::linear, MappingKind::logistic4, MappingKind::logistic5,
                                              MappingKind::cubic};

/// Returns "linear", "logistic4", "logistic5" or "cubic".
std::string_view get_mapping_name(MappingKind kind);
int get_parameter_count(MappingKind kind);

/// A curve from a metric's value x to the predicted score. With z = (x - x_min) / (x_max - x_min) it is the polynomial
/// in z plus step_height / (1 + exp(-step_slope (z - step_centre))).
struct Mapping {
  MappingKind kind = MappingKind::linear;
  double x_min = 0;
  double x_max = 1;
  std::array<double, 4> polynomial{};  ///< the constant first
  double step_height = 0;
  double step_slope = 0;
  double step_centre = 0;
  bool monotone = true;  ///< between x_min and x_max
  bool on_search_boundary =
      false;  ///< the curve is a step or an exponential tail, so its parameters are poorly determined

  double operator()(double x) const;

  /// Returns the parameters in their published form. Linear: intercept and slope. Logistic 4: b2 + (b1 - b2) / (1 +
  /// exp(-(x - b3) / |b4|)). Logistic 5: b1 (1/2 - 1 / (1 + exp(b2 (x - b3)))) + b4 x + b5. Cubic: the polynomial in z.
  [[nodiscard]] std::vector<double> get_parameters() const;
};

/// Returns the least-squares curve of each kind, in the order of `all_mapping_kinds`. The cubic is monotone (after
/// P.1401). `x` and `y` must be finite, and `x` must not be constant.
std::array<Mapping, 4> fit_mappings(std::span<const double> x, std::span<const double> y);

/// Fits only the cubic, which is much faster than `fit_mappings`.
Mapping fit_cubic_mapping(std::span<const double> x, std::span<const double> y);

/// Returns `x` shifted and scaled to [0, 1].
std::vector<double> normalize_to_unit_range(std::span<const double> x);

}  // namespace meshjury::statistics
