#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/context.h"
#include "stimuli/geometry/defects.h"
#include "stimuli/geometry/mesh.h"

namespace meshjury::mesh_files {

struct InspectRequest {
  std::string source;  ///< a mesh file, or shape:NAME
  bool skips_defects = false;
};

struct MeshProperties {
  std::size_t vertex_count = 0;  ///< as stored in the file
  std::size_t triangle_count = 0;
  stimuli::BoundingBox box;
  bool has_colors = false;
  bool has_texture = false;
  bool has_uv = false;
  bool has_normals = false;
  std::size_t material_count = 0;
  std::optional<stimuli::DefectCounts> defects;
  std::vector<std::string> undrawn_features;
  std::vector<std::string> overridden_features;
  std::vector<std::string> texture_problems;
};

/// Describes a mesh, even one that a study would reject for its textures.
MeshProperties inspect_mesh(const InspectRequest& request, const Context& context);

}  // namespace meshjury::mesh_files
