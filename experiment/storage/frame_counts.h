#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "experiment/storage/database.h"

namespace meshjury::experiment {

/// Totals over the phases that showed one stimulus, alone or beside others.
struct StimulusFrameCounts {
  std::string content;
  std::string stimulus;
  double duration_s = 0;
  std::size_t frame_count = 0;
  std::size_t dropped_count = 0;
  /// The frame count at the mean rate of the stimulus's content in the same sittings, so that PCs are not compared.
  double expected_frame_count = 0;
};

/// Returns the counts of each stimulus that was shown outside training, ordered by content and then as in the protocol.
std::vector<StimulusFrameCounts> count_frames_by_stimulus(const Database& database);

}  // namespace meshjury::experiment
