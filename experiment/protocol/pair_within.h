#pragma once

#include "experiment/model/protocol.h"
#include "experiment/protocol/json_reader.h"

namespace meshjury::experiment {

/// Reads sampling.pair_within, and adds the pairs that differ in one of its factors to Sampling::excluded_pairs.
/// Requires that the contents, the presentation and sampling.exclude have been read.
void read_pair_within(const Node& root, Protocol& protocol);

}  // namespace meshjury::experiment
