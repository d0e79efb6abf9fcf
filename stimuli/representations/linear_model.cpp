#include "stimuli/representations/linear_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <tbb/parallel_for.h>

#include "core/hash.h"
#include "core/random.h"
#include "core/vectorised.h"
#include "stimuli/generation/encodings/algebra.h"

namespace meshjury::stimuli {
namespace {

// The number of features converted to double precision at a time.
constexpr std::size_t features_per_block = 512;

// Sums use this fixed number of partitions, so that the result does not depend on the thread count.
constexpr std::size_t gram_partition_count = 4;

// Fills `block` with the features starting at `first`, padded with zeros from `length` on.
template <typename Value>
void fill_feature_block(Matrix& block, std::size_t first, std::size_t length, const Value& get_value) {
  const std::size_t column_count = std::min(block.column_count, length - first);
  for (std::size_t row = 0; row < block.row_count; ++row) {
    for (std::size_t i = 0; i < column_count; ++i) block[row][i] = get_value(row, first + i);
    std::fill(block[row] + column_count, block[row] + block.column_count, 0);
  }
}

void add_scaled_values(double weight, std::span<const double> values, double* sums) {
  std::size_t i = 0;
  for (; i + Double4::count <= values.size(); i += Double4::count)
    (Double4::load_lanes(sums + i) + weight * Double4::load_lanes(&values[i])).store_lanes(sums + i);
  for (; i < values.size(); ++i) sums[i] += weight * values[i];
}

// Returns the dot products of all pairs of centred rows. This matrix is far smaller than the covariance and has the
// same eigenvalues.
Matrix compute_gram_matrix(const FeatureRows& rows, std::size_t count, const std::vector<double>& mean) {
  std::vector<Matrix> partial_sums(gram_partition_count, {count, count});
  tbb::parallel_for(std::size_t{0}, gram_partition_count, [&](std::size_t partition) {
    Matrix block{count, features_per_block};
    for (std::size_t first = partition * features_per_block; first < rows.row_length;
         first += gram_partition_count * features_per_block) {
      fill_feature_block(block, first, rows.row_length,
                         [&](std::size_t row, std::size_t i) { return rows[row][i] - mean[i]; });
      add_row_products(block, block, partial_sums[partition]);
    }
  });
  for (std::size_t partition = 1; partition < gram_partition_count; ++partition) {
    for (std::size_t i = 0; i < count * count; ++i) partial_sums[0].values[i] += partial_sums[partition].values[i];
  }
  for (std::size_t row = 0; row < count; ++row) {
    for (std::size_t column = 0; column < row; ++column) partial_sums[0][column][row] = partial_sums[0][row][column];
  }
  return std::move(partial_sums[0]);
}

// Returns one linear combination of the centred rows for each row of `weights`.
Matrix combine_centred_rows(const Matrix& weights, const FeatureRows& rows, const std::vector<double>& mean) {
  Matrix result{weights.row_count, rows.row_length};
  tbb::parallel_for(std::size_t{0}, rows.row_length, features_per_block, [&](std::size_t first) {
    Matrix block{std::min(features_per_block, rows.row_length - first), weights.column_count};
    for (std::size_t row = 0; row < block.column_count; ++row) {
      for (std::size_t i = 0; i < block.row_count; ++i) block[i][row] = rows[row][first + i] - mean[first + i];
    }
    Matrix combined{weights.row_count, block.row_count};
    add_row_products(weights, block, combined);
    for (std::size_t row = 0; row < combined.row_count; ++row)
      std::copy_n(combined[row], combined.column_count, result[row] + first);
  });
  return result;
}

}  // namespace

DatasetSplit::DatasetSplit(std::size_t count, std::uint64_t seed) : order(count), validation_count((count + 9) / 20) {
  training_count = count - validation_count - std::max<std::size_t>(1, (count + 5) / 10);
  std::iota(order.begin(), order.end(), 0);
  Random(derive_seed(seed, "split")).shuffle_items(order);
}

LinearModel::LinearModel(const FeatureRows& rows, std::size_t training_count, std::size_t max_components)
    : mean_(rows.row_length) {
  double energy = 0;
  for (std::size_t row = 0; row < training_count; ++row) {
    for (std::size_t i = 0; i < rows.row_length; ++i) mean_[i] += rows[row][i];
  }
  for (double& value : mean_) {
    value /= static_cast<double>(training_count);
    energy += value * value;
  }
  const std::vector<EigenPair> pairs =
      compute_eigenpairs(compute_gram_matrix(rows, training_count, mean_).values, training_count);
  // Smaller eigenvalues represent only single-precision rounding error.
  const double tolerance = 1e-10 * pairs[0].value + 1e-13 * energy + 1e-22 * static_cast<double>(rows.row_length);
  for (const EigenPair& pair : pairs) {
    if (pair.value > tolerance) variances_.push_back(pair.value);
  }
  Matrix weights{std::min(max_components, variances_.size()), training_count};
  for (std::size_t k = 0; k < weights.row_count; ++k) {
    for (std::size_t row = 0; row < training_count; ++row)
      weights[k][row] = pairs[k].vector[row] / std::sqrt(pairs[k].value);
  }
  basis_ = combine_centred_rows(weights, rows, mean_);
}

double LinearModel::compute_explained_variance(std::size_t count) const {
  if (variances_.empty()) return 1;
  const double explained =
      std::accumulate(variances_.begin(), variances_.begin() + static_cast<std::ptrdiff_t>(count), 0.0);
  return explained / std::accumulate(variances_.begin(), variances_.end(), 0.0);
}

std::vector<std::vector<double>> LinearModel::reconstruct_rows(const FeatureRows& rows, std::size_t begin,
                                                               std::size_t end, std::size_t count) const {
  Matrix weights{end - begin, count};
  Matrix centred{weights.row_count, features_per_block};
  Matrix components{count, features_per_block};
  for (std::size_t first = 0; first < rows.row_length; first += features_per_block) {
    fill_feature_block(centred, first, rows.row_length,
                       [&](std::size_t row, std::size_t i) { return rows[begin + row][i] - mean_[i]; });
    fill_feature_block(components, first, rows.row_length, [&](std::size_t k, std::size_t i) { return basis_[k][i]; });
    add_row_products(centred, components, weights);
  }
  std::vector<std::vector<double>> results(weights.row_count, mean_);
  run_vectorised([&] {
    for (std::size_t first = 0; first < rows.row_length; first += features_per_block) {
      for (std::size_t k = 0; k < count; ++k) {
        const std::span component(basis_[k] + first, std::min(features_per_block, rows.row_length - first));
        for (std::size_t row = 0; row < weights.row_count; ++row)
          add_scaled_values(weights[row][k], component, &results[row][first]);
      }
    }
  });
  return results;
}

}  // namespace meshjury::stimuli
