#pragma once

#include <cstddef>
#include <vector>

#include "experiment/model/protocol.h"

namespace meshjury::experiment {

/// Returns the competitors of `content` as the connected components of the pairs that are not excluded. Each gets its
/// own scale in the analysis. A competitor whose pairs are all excluded is omitted.
std::vector<std::vector<std::size_t>> find_linked_groups(const Protocol& protocol, const Content& content);

}  // namespace meshjury::experiment
