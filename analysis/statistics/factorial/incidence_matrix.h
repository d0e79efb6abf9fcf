#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "analysis/statistics/factorial/cell_table.h"
#include "analysis/statistics/factorial/vector_batch.h"

namespace meshjury::statistics::factorial {

/// The matrix F of the fraction of each stimulus's votes (rows) that each observer (columns) gave. A row is stored as
/// its majority vote count plus sparse deviations, so a product costs O(stimuli + observers) in a complete design.
class IncidenceMatrix {
 public:
  explicit IncidenceMatrix(const CellTable& table);

  /// Returns F * observer_values.
  [[nodiscard]] VectorBatch average_by_stimulus(const VectorBatch& observer_values) const;
  /// Returns F' * stimulus_values.
  [[nodiscard]] VectorBatch distribute_to_observers(const VectorBatch& stimulus_values) const;

  [[nodiscard]] const std::vector<double>& get_observer_vote_counts() const { return observer_vote_counts_; }
  /// Returns the number of multiplications in one product, for each vector.
  [[nodiscard]] std::size_t get_product_cost() const {
    return deviations_.size() + rows_.size() + observer_vote_counts_.size();
  }

 private:
  struct Deviation {
    std::uint32_t observer;
    std::int32_t count;
  };
  struct Row {
    std::size_t begin;
    std::size_t end;
    double majority_count;
    double inverse_vote_count;
  };

  std::vector<Row> rows_;
  std::vector<Deviation> deviations_;
  std::vector<double> observer_vote_counts_;
};

}  // namespace meshjury::statistics::factorial
