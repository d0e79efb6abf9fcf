#pragma once

#include <cstdint>
#include <optional>

#include "stimuli/geometry/image.h"

namespace meshjury::stimuli {

/// Returns a hash of the size and of the red, green and blue channels.
std::uint64_t hash_color_channels(const Image& image);

/// Returns a hash of the alpha channel, or nothing if every pixel is opaque.
std::optional<std::uint64_t> hash_alpha_channel(const Image& image);

}  // namespace meshjury::stimuli
