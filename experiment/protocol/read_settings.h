#pragma once

#include "experiment/model/protocol.h"
#include "experiment/protocol/json_reader.h"

namespace meshjury::experiment {

/// Reads everything except the contents, overriding the method's defaults. The method and the contents must already be
/// set in `protocol`.
void read_settings(const Node& root, Protocol& protocol);

}  // namespace meshjury::experiment
