#include "analysis/statistics/validation/kendall_tau.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>
#include <vector>

#include "analysis/statistics/basic/descriptive.h"

namespace meshjury::statistics {
namespace {

template <typename Value>
double count_tied_pairs(const std::vector<Value>& sorted) {
  double pair_count = 0;
  double run_length = 0;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    run_length = sorted[i] == sorted[i - 1] ? run_length + 1 : 0;
    pair_count += run_length;
  }
  return pair_count;
}

/// Sorts the values, and returns how many pairs of them were out of order.
double sort_counting_inversions(std::vector<double>& values) {
  std::vector<double> merged(values.size());
  std::size_t inversion_count = 0;
  for (std::size_t width = 1; width < values.size(); width *= 2) {
    for (std::size_t begin = 0; begin < values.size(); begin += 2 * width) {
      const std::size_t middle = std::min(begin + width, values.size());
      const std::size_t end = std::min(middle + width, values.size());
      for (std::size_t left = begin, right = middle, out = begin; out < end; ++out) {
        const bool take_left = right == end || (left < middle && values[left] <= values[right]);
        if (!take_left) inversion_count += middle - left;
        merged[out] = values[take_left ? left++ : right++];
      }
    }
    values.swap(merged);
  }
  return static_cast<double>(inversion_count);
}

}  // namespace

double compute_kendall_tau_b(std::span<const double> x, std::span<const double> y) {
  std::vector<std::pair<double, double>> points(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) points[i] = {x[i], y[i]};
  std::sort(points.begin(), points.end());
  std::vector<double> xs(x.size());
  std::vector<double> ys(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) std::tie(xs[i], ys[i]) = points[i];

  const auto n = static_cast<double>(x.size());
  const double pair_count = n * (n - 1) / 2;
  const double discordant = sort_counting_inversions(ys);
  const double x_ties = count_tied_pairs(xs);
  const double y_ties = count_tied_pairs(ys);
  const double scale = std::sqrt((pair_count - x_ties) * (pair_count - y_ties));
  return scale > 0 ? (pair_count - x_ties - y_ties + count_tied_pairs(points) - 2 * discordant) / scale : undefined;
}

}  // namespace meshjury::statistics
