#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "experiment/model/protocol.h"
#include "stimuli/render/fingerprint.h"
#include "stimuli/viewing/stimulus_validation.h"

namespace meshjury::checking {

class DuplicateFinder {
 public:
  explicit DuplicateFinder(const experiment::Protocol& protocol) : protocol_(&protocol) {}

  /// Returns a warning if an earlier stimulus has the same `get_mesh_hash`, unless it is the same object under another
  /// viewing condition.
  std::optional<stimuli::StimulusWarning> add_stimulus(std::size_t stimulus, std::uint64_t mesh_hash);

 private:
  const experiment::Protocol* protocol_;
  std::multimap<std::uint64_t, std::size_t> seen_;
};

}  // namespace meshjury::checking
