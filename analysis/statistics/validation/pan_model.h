#pragma once

#include <span>

namespace meshjury::statistics {

/// Pan, Cheng and Basu's quality of a textured mesh, as equation 11 of Bulbul et al. (2011) gives it:
/// 1 / Q = 1 / T + (1 / m - 1 / T) (1 - g)^c, with T = m + (M - m) t.
struct PanModel {
  double min_quality = 1;  ///< m
  double max_quality = 5;  ///< M
  double exponent = 1;     ///< c

  /// The resolutions of geometry and texture are in [0, 1], 1 being the finest.
  double operator()(double geometry, double texture) const;
};

/// Fits the model by least squares. `scores` must be positive, with higher meaning better.
PanModel fit_pan_model(std::span<const double> geometry, std::span<const double> texture,
                       std::span<const double> scores);

}  // namespace meshjury::statistics
