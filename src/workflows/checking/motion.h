#pragma once

#include <string>
#include <vector>

#include "experiment/model/protocol.h"

namespace meshjury::checking {

/// Returns warnings for rotations and camera paths that are faster than the eye can track.
std::vector<std::string> collect_motion_warnings(const experiment::Protocol& protocol);

}  // namespace meshjury::checking
