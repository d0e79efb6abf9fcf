#pragma once

#include <string_view>

#include "stimuli/geometry/mesh.h"

namespace meshjury::stimuli {

/// Parses Geomview's text format: OFF with any of the prefixes ST, C, N and 4. `name` is used in error messages.
Mesh parse_off(std::string_view bytes, std::string_view name);

}  // namespace meshjury::stimuli
