#pragma once

#include <iosfwd>
#include <string_view>

#include "stimuli/geometry/mesh.h"

namespace meshjury::stimuli {

/// Parses text or binary STL, with three vertices per facet. Facet normals are redundant and are ignored.
Mesh parse_stl(std::istream& stream, std::string_view name);

}  // namespace meshjury::stimuli
