#pragma once

#include <nlohmann/json_fwd.hpp>

namespace meshjury {

/// Preserves the insertion order of keys. Lookup takes linear time, so use arrays for long lists.
using Json = nlohmann::ordered_json;

}  // namespace meshjury
