#pragma once

#include <vector>

#include "experiment/model/protocol.h"
#include "experiment/protocol/content_entries.h"

namespace meshjury::experiment {

/// Fills Protocol::contents and Protocol::stimuli, with one content for each entry and viewing condition.
void read_contents(const Node& root, const std::vector<ContentEntry>& scored, const std::vector<ContentEntry>& training,
                   Protocol& protocol);

}  // namespace meshjury::experiment
