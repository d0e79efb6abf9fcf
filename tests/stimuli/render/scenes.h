#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include "stimuli/geometry/image.h"
#include "stimuli/viewing/scene_framing.h"

namespace meshjury::test {

/// Parses the text of a protocol's "viewing" object. The test fails if it has errors.
stimuli::ViewingConditions parse_viewing_text(const std::string& json);

stimuli::Image render_test_image(const stimuli::Mesh& mesh, const stimuli::Mesh& reference,
                                 const stimuli::ViewingConditions& viewing, const stimuli::Pose& pose = {},
                                 int side_px = 0);
inline stimuli::Image render_test_image(const stimuli::Mesh& mesh, const std::string& viewing,
                                        const stimuli::Pose& pose = {}) {
  return render_test_image(mesh, mesh, parse_viewing_text(viewing), pose);
}

/// Creates the tests' shared GL context if it does not exist yet.
void ensure_gl_context();

/// Returns a square from -1 to 1 in x and y, facing +z.
stimuli::Mesh make_square_mesh();
stimuli::Mesh make_cube_mesh();
stimuli::Mesh make_unit_sphere(int ring_count);
stimuli::Mesh scale_and_translate(stimuli::Mesh mesh, double scale, const stimuli::Vec3& shift = stimuli::Vec3(0));

stimuli::Rgb get_pixel_rgb(const stimuli::Image& image, int x, int y);
int compute_max_pixel_difference(const stimuli::Image& a, const stimuli::Image& b);

/// The bounding rectangle of the pixels that differ from the top left pixel.
struct PixelBounds {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;
};
PixelBounds find_foreground_bounds(const stimuli::Image& image);

/// IEC 61966-2-1, from and to 8-bit values.
inline double decode_srgb_level(double display) {
  return display <= 10.31475 ? display / 255 / 12.92 : std::pow((display / 255 + 0.055) / 1.055, 2.4);
}
inline double encode_srgb_level(double light) {
  return 255 * (light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(std::min(light, 1.0), 1 / 2.4) - 0.055);
}

}  // namespace meshjury::test
