#pragma once

#include <string>

#include "stimuli/geometry/mesh.h"

namespace meshjury::stimuli {

// Caches distorted meshes, without their materials, on disk. Safe to call from any thread or process.

/// Replaces all of `mesh` but its materials, companion files and undrawn features. False, with `mesh` untouched, if
/// there is no entry.
bool restore_geometry(const std::string& key, Mesh& mesh);
void store_geometry(const std::string& key, const Mesh& mesh);

}  // namespace meshjury::stimuli
