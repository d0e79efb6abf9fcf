#pragma once

#include <memory>
#include <vector>

#include "core/context.h"
#include "stimuli/generation/mesh_source.h"
#include "stimuli/viewing/difference.h"
#include "stimuli/viewing/viewing_conditions.h"

namespace meshjury::stimuli {

namespace comparison {
class PreparedReference;
}

/// Finds what would let an observer tell a version from its reference for a reason other than its quality. It compares
/// samples of the surfaces as they are drawn, and samples the reference once, on first use. It is deterministic and
/// safe from any thread.
class DifferenceFinder {
 public:
  /// `reference` must outlive this object.
  DifferenceFinder(const Mesh& reference, const ViewingConditions& viewing);

  /// Textures must be decoded in both meshes or in neither. Without them, only their presence is compared.
  [[nodiscard]] std::vector<Difference> find_differences(const Mesh& version) const;

  /// The same for `version` as loaded from `source`. Distortions are intended, so this compares the mesh that they are
  /// applied to, which it gets from `load`.
  [[nodiscard]] std::vector<Difference> find_source_differences(const Mesh& version, const MeshSource& source,
                                                                const MeshSource& reference_source,
                                                                Mesh (*load)(const MeshSource&, const Context&),
                                                                const Context& context) const;

 private:
  std::shared_ptr<comparison::PreparedReference> reference_;
};

}  // namespace meshjury::stimuli
