#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "stimuli/generation/encodings/feature_space.h"
#include "stimuli/representations/matrix.h"

namespace meshjury::stimuli {

/// A seeded split of at least three meshes in the ratio 85:5:10. The test set has at least one mesh.
struct DatasetSplit {
  DatasetSplit(std::size_t count, std::uint64_t seed);

  std::vector<std::size_t> order;  ///< the training meshes, then those for validation, then those for testing
  std::size_t training_count = 0;
  std::size_t validation_count = 0;
};

/// A linear morphable model: the principal components of the first `training_count` rows.
class LinearModel {
 public:
  /// Keeps at most `max_components` components, limited by the rank of the centred rows.
  LinearModel(const FeatureRows& rows, std::size_t training_count, std::size_t max_components);

  [[nodiscard]] std::size_t get_component_count() const { return basis_.row_count; }

  /// Returns the fraction of the training variance that the first `count` components explain.
  [[nodiscard]] double compute_explained_variance(std::size_t count) const;

  /// Projects the rows in [begin, end) onto the first `count` components and returns the reconstructions. Several rows
  /// take little longer than one, since the components do not fit in the CPU cache.
  [[nodiscard]] std::vector<std::vector<double>> reconstruct_rows(const FeatureRows& rows, std::size_t begin,
                                                                  std::size_t end, std::size_t count) const;

 private:
  std::vector<double> mean_;
  std::vector<double> variances_;
  Matrix basis_;  // orthonormal rows
};

}  // namespace meshjury::stimuli
