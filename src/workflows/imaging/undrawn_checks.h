#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "experiment/model/protocol.h"
#include "experiment/model/screen.h"
#include "stimuli/render/prepared_mesh.h"
#include "stimuli/viewing/stimulus_validation.h"

namespace meshjury::imaging {

/// Returns one warning that names all unsupported features of `mesh`, or none if it has none. Meshes from one exporter
/// get equal warnings, which WarningBatch joins.
std::vector<stimuli::StimulusWarning> list_undrawn_warnings(const render::PreparedMesh& mesh);

/// Finds meshes of one content whose drawn data are identical while their undrawn features differ.
class UndrawnDifferenceFinder {
 public:
  explicit UndrawnDifferenceFinder(const experiment::Protocol& protocol) : protocol_(&protocol) {}

  /// Records `mesh`. Returns one warning of Severity::unfair if it differs from a recorded mesh only in undrawn
  /// features, and otherwise none.
  std::vector<stimuli::StimulusWarning> add_mesh(experiment::MeshId id, const render::PreparedMesh& mesh);

 private:
  struct Entry {
    experiment::MeshId id;
    stimuli::UndrawnFeatures features;
  };

  const experiment::Protocol* protocol_;
  std::map<std::pair<std::size_t, std::uint64_t>, std::vector<Entry>> entries_;  ///< by content and fingerprint
};

}  // namespace meshjury::imaging
