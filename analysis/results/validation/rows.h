#pragma once

#include <ranges>
#include <vector>

#include "analysis/results/validation.h"

namespace meshjury::results {

using RowSet = std::vector<const ValidationRow*>;

inline statistics::PredictionErrors compute_row_errors(const RowSet& rows, const std::vector<double>& predicted,
                                                       int parameter_count) {
  return statistics::compute_prediction_errors(
      predicted, rows | std::views::transform(&ValidationRow::score) | std::ranges::to<std::vector>(),
      rows | std::views::transform(&ValidationRow::ci95) | std::ranges::to<std::vector>(),
      rows | std::views::transform(&ValidationRow::sd) | std::ranges::to<std::vector>(), parameter_count);
}

/// Does nothing unless there are factors for geometry and texture.
void add_pan_fit(Validation& validation, RowSet rows);

}  // namespace meshjury::results
