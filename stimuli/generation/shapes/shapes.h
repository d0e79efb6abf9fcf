#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "stimuli/geometry/mesh.h"

namespace meshjury::stimuli {

std::vector<std::string> list_shape_names();

/// Throws InputError, listing the valid names, unless `name` is a built-in shape.
void require_shape(std::string_view name);

/// Returns a closed surface with Y up, centred on the origin, whose bounding box has a longest side of 2.
Mesh make_shape(std::string_view name);

}  // namespace meshjury::stimuli
