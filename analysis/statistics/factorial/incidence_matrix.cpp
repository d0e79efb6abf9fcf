#include "analysis/statistics/factorial/incidence_matrix.h"

#include <algorithm>
#include <span>
#include <utility>

namespace meshjury::statistics::factorial {
namespace {

/// Returns the value of more than half of `counts`, or 0 if there is none (Boyer-Moore majority vote).
std::int32_t find_majority_count(const std::vector<std::int32_t>& counts) {
  std::int32_t candidate = 0;
  std::size_t margin = 0;
  for (const std::int32_t count : counts) {
    if (margin == 0) candidate = count;
    margin = count == candidate ? margin + 1 : margin - 1;
  }
  return 2 * std::ranges::count(counts, candidate) > std::ssize(counts) ? candidate : 0;
}

}  // namespace

IncidenceMatrix::IncidenceMatrix(const CellTable& table) : observer_vote_counts_(table.observer_count) {
  for (const std::uint32_t observer : table.vote_observers) ++observer_vote_counts_[observer];
  std::vector<std::int32_t> counts(table.observer_count);
  for (std::size_t stimulus = 0; stimulus < table.get_stimulus_count(); ++stimulus) {
    const auto observers =
        std::span(table.vote_observers).subspan(table.vote_offsets[stimulus], table.get_vote_count(stimulus));
    for (const std::uint32_t observer : observers) ++counts[observer];
    const std::int32_t majority = 2 * observers.size() > counts.size() ? find_majority_count(counts) : 0;
    const std::size_t begin = deviations_.size();
    const auto append_deviation = [&](std::uint32_t observer) {
      const std::int32_t deviation = std::exchange(counts[observer], 0) - majority;
      if (deviation != 0) deviations_.push_back({observer, deviation});
    };
    if (majority == 0) {
      std::ranges::for_each(observers, append_deviation);
    } else {
      for (std::uint32_t observer = 0; observer < counts.size(); ++observer) append_deviation(observer);
    }
    rows_.push_back(
        {begin, deviations_.size(), static_cast<double>(majority), 1 / static_cast<double>(observers.size())});
  }
}

VectorBatch IncidenceMatrix::average_by_stimulus(const VectorBatch& observer_values) const {
  const BatchRow total = sum_rows(observer_values);
  VectorBatch means(rows_.size());
  for (std::size_t stimulus = 0; stimulus < rows_.size(); ++stimulus) {
    const Row& row = rows_[stimulus];
    BatchRow sum = row.majority_count * total;
    for (std::size_t i = row.begin; i < row.end; ++i)
      sum += deviations_[i].count * observer_values[deviations_[i].observer];
    means[stimulus] = row.inverse_vote_count * sum;
  }
  return means;
}

VectorBatch IncidenceMatrix::distribute_to_observers(const VectorBatch& stimulus_values) const {
  VectorBatch sums(observer_vote_counts_.size());
  BatchRow common;
  for (std::size_t stimulus = 0; stimulus < rows_.size(); ++stimulus) {
    const Row& row = rows_[stimulus];
    const BatchRow value = row.inverse_vote_count * stimulus_values[stimulus];
    common += row.majority_count * value;
    for (std::size_t i = row.begin; i < row.end; ++i) sums[deviations_[i].observer] += deviations_[i].count * value;
  }
  for (BatchRow& sum : sums) sum += common;
  return sums;
}

}  // namespace meshjury::statistics::factorial
