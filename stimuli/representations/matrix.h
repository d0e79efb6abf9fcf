#pragma once

#include <cstddef>
#include <vector>

namespace meshjury::stimuli {

/// A dense row-major matrix.
struct Matrix {
  std::size_t row_count = 0;
  std::size_t column_count = 0;
  std::vector<double> values = std::vector<double>(row_count * column_count);

  double* operator[](std::size_t row) { return values.data() + row * column_count; }
  const double* operator[](std::size_t row) const { return values.data() + row * column_count; }
};

/// Adds to sum[i][j] the dot product of row i of `a` and row j of `b`. If `a` is `b`, only entries with j <= i are
/// guaranteed.
void add_row_products(const Matrix& a, const Matrix& b, Matrix& sum);

}  // namespace meshjury::stimuli
