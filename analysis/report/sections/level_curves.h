#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/report/plots/chart.h"
#include "analysis/results/analysis.h"

namespace meshjury::report {

struct OrderedFactor {
  std::size_t index = 0;  ///< into Analysis::factors
  std::vector<std::string> levels;
  bool numeric = false;
};

/// Returns the levels of the factor `index` if they have an order: numbers, names with digits such as q1, or low to
/// high. Levels that are not numeric are returned in that order.
std::optional<OrderedFactor> find_ordered_factor(const results::Analysis& analysis, std::size_t index);

/// Returns the x coordinate of `level`, which must be one of `factor.levels`.
double get_level_coordinate(const OrderedFactor& factor, const std::string& level);

/// Offsets the series of `panel` horizontally, so that their interval bars do not overlap.
void offset_level_series(Panel& panel);

/// Sets the categories, or the ticks and the scale, of the x axis of `panel`, and offsets its series.
void fit_level_axis(Panel& panel, const OrderedFactor& factor);

}  // namespace meshjury::report
