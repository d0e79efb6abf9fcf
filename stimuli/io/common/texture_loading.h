#pragma once

namespace meshjury::stimuli {

/// Callers that need only geometry can skip image decoding.
enum class TextureLoading { decode, skip };

}  // namespace meshjury::stimuli
