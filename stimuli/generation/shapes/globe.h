#pragma once

#include "stimuli/geometry/mesh.h"

namespace meshjury::stimuli {

/// Returns a procedural planet with low mountains and a texture of seas and land.
Mesh make_globe();

}  // namespace meshjury::stimuli
