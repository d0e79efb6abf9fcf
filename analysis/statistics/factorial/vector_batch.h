#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace meshjury::statistics::factorial {

inline constexpr std::size_t batch_width = 4;

/// One element of each vector in a batch. Arithmetic is elementwise.
struct BatchRow {
  std::array<double, batch_width> values{};

  double& operator[](std::size_t column) { return values[column]; }
  double operator[](std::size_t column) const { return values[column]; }

  friend BatchRow operator+(const BatchRow& a, const BatchRow& b) {
    return {{a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]}};
  }
  friend BatchRow operator-(const BatchRow& a, const BatchRow& b) {
    return {{a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]}};
  }
  friend BatchRow operator*(const BatchRow& a, const BatchRow& b) {
    return {{a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]}};
  }
  friend BatchRow operator*(double scale, const BatchRow& a) {
    return {{scale * a[0], scale * a[1], scale * a[2], scale * a[3]}};
  }
  BatchRow& operator+=(const BatchRow& other) { return *this = *this + other; }
  BatchRow& operator-=(const BatchRow& other) { return *this = *this - other; }
};

/// `batch_width` interleaved vectors, so that one pass over a sparse matrix multiplies all of them.
using VectorBatch = std::vector<BatchRow>;

inline BatchRow compute_dot_products(const VectorBatch& left, const VectorBatch& right) {
  BatchRow sum;
  for (std::size_t i = 0; i < left.size(); ++i) sum += left[i] * right[i];
  return sum;
}

inline BatchRow sum_rows(const VectorBatch& batch) {
  BatchRow sum;
  for (const BatchRow& row : batch) sum += row;
  return sum;
}

/// Subtracts each vector's mean, and returns the means.
inline BatchRow center_vectors(VectorBatch& batch) {
  const BatchRow means = (1 / static_cast<double>(batch.size())) * sum_rows(batch);
  for (BatchRow& row : batch) row -= means;
  return means;
}

/// Adds `scale` times `addend` to `target`.
inline void add_scaled(VectorBatch& target, double scale, const VectorBatch& addend) {
  for (std::size_t i = 0; i < target.size(); ++i) target[i] += scale * addend[i];
}

}  // namespace meshjury::statistics::factorial
