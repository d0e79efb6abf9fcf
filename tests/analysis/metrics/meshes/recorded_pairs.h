#pragma once

#include <cstdint>
#include <vector>

#include "stimuli/geometry/mesh.h"

namespace meshjury::test {

/// Generates the meshes on which the authors' programs were run: those of seed 1 of `tools/make_pairs.py` in the
/// reference data. The constants, the random streams and the order of vertices and faces all define those meshes, so
/// a change to any of them invalidates the recorded values.
class RecordedMeshGenerator {
 public:
  enum class Region { everywhere, smooth_side, rough_side };

  /// The reference has 10 * 4^`level` + 2 vertices.
  explicit RecordedMeshGenerator(int level);

  /// Returns a closed, irregularly sampled surface with one smooth and one rough side.
  [[nodiscard]] const stimuli::Mesh& get_reference() const { return reference_; }

  /// Displaces the vertices in `region` along their normals by up to `amplitude` edge lengths.
  [[nodiscard]] stimuli::Mesh add_noise(std::uint64_t stream, double amplitude, Region region) const;

  /// Applies one step of uniform Laplacian smoothing for each of `factors`, `round_count` times.
  [[nodiscard]] stimuli::Mesh smooth_reference(const std::vector<double>& factors, int round_count) const;

  /// Samples the same surface with 40% of the vertices and another connectivity.
  [[nodiscard]] stimuli::Mesh resample_surface() const;

  /// Removes the faces around the +z pole from `mesh`, which has the reference's connectivity.
  [[nodiscard]] stimuli::Mesh remove_cap(const stimuli::Mesh& mesh) const;

 private:
  int level_;
  stimuli::Mesh sphere_;
  std::vector<stimuli::Vec3> directions_;
  stimuli::Mesh reference_;
};

}  // namespace meshjury::test
