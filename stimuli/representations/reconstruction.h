#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "core/context.h"
#include "stimuli/generation/encodings/feature_space.h"
#include "stimuli/generation/encodings/mesh_set.h"
#include "stimuli/io/npy.h"

namespace meshjury::stimuli {

/// Returns `original` with new `positions`. Colours and textures are preserved, so that the two can be compared fairly.
Mesh replace_positions(Mesh original, std::vector<Vec3> positions);

struct DecodedRow {
  RigidPose pose;
  MeshSet::Member origin;  ///< supplies the appearance, if it has one
  std::filesystem::path output;
};

/// Writes a mesh for each row of `array`. After an error, some may have been written.
void write_decoded_meshes(const NpyArray& array, const FeatureSpace& space, std::span<const DecodedRow> rows,
                          const Context& context);

}  // namespace meshjury::stimuli
