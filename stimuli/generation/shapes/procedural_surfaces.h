#pragma once

#include <functional>

#include "stimuli/geometry/mesh.h"

namespace meshjury::stimuli {

/// How a tube is closed at along = 0 and along = 1.
enum class TubeEnds { joined, pointed };

/// Samples `surface(along, around)`, both from 0 to 1; `around` wraps. The UVs are (around, along).
Mesh make_tube(int ring_count, int side_count, TubeEnds ends,
               const std::function<Vec3(double along, double around)>& surface);

/// Returns an icosahedron with each edge divided into `subdivisions` segments, projected onto the unit sphere. It has
/// 20 * subdivisions^2 triangles of nearly equal size.
Mesh make_geodesic_sphere(int subdivisions);

/// Perlin's gradient noise: smooth, within about -1 to 1, with features about 1 wide.
double evaluate_gradient_noise(const Vec3& point);

/// Returns the sum of `octave_count` octaves of evaluate_gradient_noise(), with increasing frequency and decreasing
/// amplitude.
double evaluate_fractal_noise(Vec3 point, int octave_count);

}  // namespace meshjury::stimuli
