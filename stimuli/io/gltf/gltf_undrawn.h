#pragma once

#include <string_view>

#include "stimuli/geometry/mesh.h"
#include "stimuli/io/common/texture_loading.h"
#include "stimuli/io/gltf/gltf_scene.h"

namespace meshjury::stimuli {

/// Whether the reader applies the extension called `name` in full.
bool is_applied_gltf_extension(std::string_view name);

/// Adds all that `document` holds and that flattening `scene` leaves out, except the alpha and bit depth of colours.
void add_undrawn_gltf_features(UndrawnFeatures& features, GltfDocument& document, const GltfScene& scene,
                               TextureLoading textures);

}  // namespace meshjury::stimuli
