#pragma once

#include "stimuli/geometry/mesh.h"

namespace meshjury::stimuli {

/// Implements Sorkine, Cohen-Or and Toledo, "High-pass quantization for mesh encoding", 2003. Quantizes each vertex's
/// sum of differences from its neighbours to 2^bits levels, and solves for the positions that best fit those and the
/// anchors. `anchor_fraction` of the vertices are anchors, with at least one in each connected component.
void quantize_differential(Mesh& mesh, int bits, double anchor_fraction);

}  // namespace meshjury::stimuli
