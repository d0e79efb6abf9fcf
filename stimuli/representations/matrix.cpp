// Eigen's matrix product is compiled for the baseline instruction set, and is several times slower than this one.

#include "stimuli/representations/matrix.h"

#include <algorithm>
#include <array>

#include "core/vectorised.h"

namespace meshjury::stimuli {
namespace {

constexpr std::size_t tile_side = 3;  // its sums and factors just fit the registers
constexpr std::size_t rows_per_cache_block = 16 * tile_side;

void add_tile_products(const Matrix& a, const Matrix& b, std::size_t top, std::size_t left, Matrix& sum) {
  std::array<const double*, tile_side> rows_a{};
  std::array<const double*, tile_side> rows_b{};
  for (std::size_t i = 0; i < tile_side; ++i) {
    rows_a[i] = a[std::min(top + i, a.row_count - 1)];
    rows_b[i] = b[std::min(left + i, b.row_count - 1)];
  }
  std::array<Double4, tile_side * tile_side> sums;
  const std::size_t vector_column_count = a.column_count - a.column_count % Double4::count;
  for (std::size_t k = 0; k < vector_column_count; k += Double4::count) {
#pragma GCC unroll 9
    for (std::size_t i = 0; i < sums.size(); ++i)
      sums[i] += Double4::load_lanes(rows_a[i / tile_side] + k) * Double4::load_lanes(rows_b[i % tile_side] + k);
  }
#pragma GCC unroll 9
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (top + i / tile_side >= a.row_count || left + i % tile_side >= b.row_count) continue;
    double product = sums[i].sum_lanes();
    for (std::size_t k = vector_column_count; k < a.column_count; ++k)
      product += rows_a[i / tile_side][k] * rows_b[i % tile_side][k];
    sum[top + i / tile_side][left + i % tile_side] += product;
  }
}

}  // namespace

void add_row_products(const Matrix& a, const Matrix& b, Matrix& sum) {
  const bool is_symmetric = &a == &b;
  run_vectorised([&] {
    for (std::size_t first = 0; first < b.row_count; first += rows_per_cache_block) {
      for (std::size_t top = is_symmetric ? first : 0; top < a.row_count; top += tile_side) {
        const std::size_t end = std::min(first + rows_per_cache_block, is_symmetric ? top + 1 : b.row_count);
        for (std::size_t left = first; left < end; left += tile_side) add_tile_products(a, b, top, left, sum);
      }
    }
  });
}

}  // namespace meshjury::stimuli
