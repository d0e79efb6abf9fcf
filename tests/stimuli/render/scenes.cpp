#include "tests/stimuli/render/scenes.h"

#include <numbers>

#include "core/json.h"
#include "stimuli/render/renderer.h"
#include "stimuli/render/windowless_context.h"
#include "tests/helpers/checks.h"

namespace meshjury::test {
namespace {

struct TestGraphics {
  render::WindowlessContext context;
  render::Renderer renderer;
};

/// The instance is never destroyed, because the driver may already be unloaded at exit.
TestGraphics& get_test_graphics() {
  static auto* const shared = new TestGraphics;
  return *shared;
}

}  // namespace

void ensure_gl_context() { get_test_graphics(); }

stimuli::ViewingConditions parse_viewing_text(const std::string& json) {
  std::vector<std::string> errors;
  stimuli::ViewingConditions viewing = stimuli::parse_viewing(Json::parse(json), errors);
  REQUIRE(errors.empty());
  return viewing;
}

stimuli::Image render_test_image(const stimuli::Mesh& mesh, const stimuli::Mesh& reference,
                                 const stimuli::ViewingConditions& viewing, const stimuli::Pose& pose, int side_px) {
  render::Renderer& renderer = get_test_graphics().renderer;
  render::GpuMesh uploaded(render::prepare_mesh(mesh, stimuli::compute_scene_framing(reference, viewing)));
  uploaded.upload_data();
  render::RenderTarget view;
  renderer.draw_mesh(uploaded, pose, view, side_px);
  return view.read_pixels();
}

stimuli::Mesh make_square_mesh() {
  return {.positions{{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}}, .triangles{{0, 1, 2}, {0, 2, 3}}};
}

stimuli::Mesh make_cube_mesh() {
  stimuli::Mesh mesh;
  for (int i = 0; i < 8; ++i) mesh.positions.emplace_back(2 * (i & 1) - 1, (i & 2) - 1, (i & 4) / 2 - 1);
  mesh.triangles = {{4, 5, 7}, {4, 7, 6}, {0, 2, 3}, {0, 3, 1}, {1, 3, 7}, {1, 7, 5},
                    {0, 4, 6}, {0, 6, 2}, {2, 6, 7}, {2, 7, 3}, {0, 1, 5}, {0, 5, 4}};
  return mesh;
}

stimuli::Mesh make_unit_sphere(int ring_count) {
  stimuli::Mesh mesh;
  const auto column_count = static_cast<std::uint32_t>(2 * ring_count);
  for (int ring = 0; ring <= ring_count; ++ring) {
    const double polar = std::numbers::pi * ring / ring_count;
    const double radius = ring == ring_count ? 0 : std::sin(polar);
    for (std::uint32_t column = 0; column < column_count; ++column) {
      const double azimuth = std::numbers::pi * column / ring_count;
      mesh.positions.emplace_back(radius * std::sin(azimuth) + 0.0, std::cos(polar), radius * std::cos(azimuth) + 0.0);
      if (ring == ring_count) continue;
      const std::uint32_t current = ring * column_count + column;
      const std::uint32_t next = ring * column_count + (column + 1) % column_count;
      mesh.triangles.push_back({current, current + column_count, next + column_count});
      mesh.triangles.push_back({current, next + column_count, next});
    }
  }
  return mesh;
}

stimuli::Mesh scale_and_translate(stimuli::Mesh mesh, double scale, const stimuli::Vec3& shift) {
  for (stimuli::Vec3& position : mesh.positions) position = position * scale + shift;
  return mesh;
}

stimuli::Rgb get_pixel_rgb(const stimuli::Image& image, int x, int y) {
  const std::uint8_t* bytes = &image.rgba[std::size_t{4} * (y * image.width + x)];
  return {bytes[0], bytes[1], bytes[2]};
}

int compute_max_pixel_difference(const stimuli::Image& a, const stimuli::Image& b) {
  REQUIRE(a.rgba.size() == b.rgba.size());
  int max_difference = 0;
  for (std::size_t i = 0; i < a.rgba.size(); ++i)
    max_difference = std::max(max_difference, std::abs(a.rgba[i] - b.rgba[i]));
  return max_difference;
}

PixelBounds find_foreground_bounds(const stimuli::Image& image) {
  const stimuli::Rgb background = get_pixel_rgb(image, 0, 0);
  int left = image.width;
  int top = image.height;
  int right = -1;
  int bottom = -1;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      if (get_pixel_rgb(image, x, y) == background) continue;
      left = std::min(left, x);
      right = std::max(right, x);
      top = std::min(top, y);
      bottom = y;
    }
  }
  return right < 0 ? PixelBounds() : PixelBounds{left, top, right - left + 1, bottom - top + 1};
}

}  // namespace meshjury::test
