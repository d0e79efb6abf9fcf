#pragma once

#include "stimuli/viewing/viewing_conditions.h"

namespace meshjury::experiment {

/// The pose and extent of the first frame of a showing, for rendering it in advance.
struct OnsetView {
  stimuli::Pose pose;
  int extent_px = 0;
};

}  // namespace meshjury::experiment
