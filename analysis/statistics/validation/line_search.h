#pragma once

#include <algorithm>
#include <functional>

namespace meshjury::statistics {

/// Returns the argument that minimises `f` in [low, high]: the best point of a uniform grid, refined by golden-section
/// search.
inline double find_line_minimum(const std::function<double(double)>& f, double low, double high, int grid_step_count) {
  const double step = (high - low) / grid_step_count;
  double best = low;
  double min_value = f(low);
  for (int i = 1; i <= grid_step_count; ++i) {
    if (const double value = f(low + i * step); value < min_value) {
      min_value = value;
      best = low + i * step;
    }
  }
  double a = std::max(low, best - step);
  double b = std::min(high, best + step);
  for (int iteration = 0; iteration < 36; ++iteration) {
    const double inset = 0.381966 * (b - a);
    if (f(a + inset) < f(b - inset)) {
      b -= inset;
    } else {
      a += inset;
    }
  }
  return (a + b) / 2;
}

}  // namespace meshjury::statistics
