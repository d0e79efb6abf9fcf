#include <format>
#include <numbers>

#include "stimuli/render/renderer.h"
#include "tests/helpers/checks.h"
#include "tests/stimuli/render/scenes.h"

using namespace meshjury;
using namespace meshjury::stimuli;
using namespace meshjury::test;

namespace {

/// Returns an orthographic view in which a length of 1 on the unit square or sphere is 50 px, and (0, 0) is a pixel
/// centre.
std::string make_calibrated_viewing_json(const std::string& extra_keys) {
  return R"({"extent_px": 121, "model_width_px": 100, "field_of_view_deg": 0, "rotation": {"degrees_per_second": 0},)" +
         extra_keys + "}";
}

void check_light(const Image& image, int x, int y, double light, double tolerance = 0.6) {
  for (const int value : get_pixel_rgb(image, x, y)) CHECK(std::abs(value - encode_srgb_level(light)) <= tolerance);
}

Mesh make_textured_square(Image image) {
  Mesh mesh = make_square_mesh();
  mesh.corner_uvs = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
  mesh.materials.push_back({.texture = std::make_shared<Image>(std::move(image))});
  mesh.triangle_materials = {0, 0};
  return mesh;
}

}  // namespace

TEST_CASE("every grey background reads back exactly, with anti-aliasing on or off") {
  for (const int sample_count : {1, 4}) {
    for (int grey = 0; grey < 256; ++grey) {
      const Image image = render_test_image(
          make_square_mesh(), std::format(R"({{"extent_px": 16, "antialiasing": {0}, "background": [{1}, {1}, {1}]}})",
                                          sample_count, grey));
      CHECK(get_pixel_rgb(image, 0, 0) == Rgb{grey, grey, grey});
    }
  }
}

TEST_CASE("a gradient runs from the top row to the bottom row") {
  const Image image = render_test_image(
      make_square_mesh(), R"({"extent_px": 101, "background": {"top": [0, 0, 200], "bottom": [250, 250, 250]}})");
  CHECK(get_pixel_rgb(image, 0, 0) == Rgb{0, 0, 200});
  CHECK(get_pixel_rgb(image, 0, 50) == Rgb{125, 125, 225});
  CHECK(get_pixel_rgb(image, 0, 100) == Rgb{250, 250, 250});
}

TEST_CASE("a directional light follows Lambert's law in linear light") {
  const std::string view = make_calibrated_viewing_json(
      R"("color": [200, 200, 200], "ambient": 0.1, "lighting": [{"from": [0, 4, 3], "intensity": 0.5}])");
  check_light(render_test_image(make_square_mesh(), view), 60, 60, decode_srgb_level(200) * (0.1 + 0.5 * 0.6));

  const Image ball = render_test_image(make_unit_sphere(64), view);
  check_light(ball, 60, 20, decode_srgb_level(200) * (0.1 + 0.5));  // the normal there is (0, 0.8, 0.6)
  check_light(ball, 90, 60, decode_srgb_level(200) * (0.1 + 0.5 * 0.8 * 0.6), 1);
  check_light(ball, 60, 100, decode_srgb_level(200) * 0.1);
}

TEST_CASE("a light is fixed to the camera or rotates with the object") {
  const auto render_with_light = [](const char* anchor) {
    const std::string light = std::format(R"("lighting": [{{"from": [0, 0, 1], "fixed_to": "{}"}}])", anchor);
    return render_test_image(make_square_mesh(),
                             make_calibrated_viewing_json(R"("color": [255, 255, 255], "ambient": 0,)" + light),
                             {60, 0, 1});
  };
  check_light(render_with_light("camera"), 60, 60, 0.5);
  check_light(render_with_light("object"), 60, 60, 1);
}

TEST_CASE("the corner light is at the top corner of the reference's bounding box") {
  Mesh mesh = make_square_mesh();
  mesh.positions.insert(mesh.positions.end(), {{1, -1, 2}, {1, -1, -2}});
  mesh.triangles.push_back({1, 4, 5});  // no area: it only gives the box a depth
  const Image image = render_test_image(
      mesh, make_calibrated_viewing_json(R"("color": [255, 255, 255], "ambient": 0, "lighting": "corner")"));
  check_light(image, 60, 60, 0.95 * 2 / std::sqrt(1 + 1 + 4));
  check_light(image, 100, 100, 0.95 * 2 / std::sqrt(2 * 1.8 * 1.8 + 4));
}

TEST_CASE("a glossy surface adds a Blinn-Phong highlight") {
  const Image image = render_test_image(
      make_square_mesh(), make_calibrated_viewing_json(R"("material": "glossy", "color": [100, 100, 100], "ambient": 0,
      "specular": 0.5, "shininess": 10, "lighting": [{"from": [1, 0, 1]}])"));
  const double eighth_turn = std::numbers::pi / 4;
  check_light(image, 60, 60,
              (decode_srgb_level(100) + 0.5 * std::pow(std::cos(eighth_turn / 2), 10)) * std::cos(eighth_turn));
}

TEST_CASE("an edge is averaged in linear light") {
  const Image image = render_test_image(
      make_square_mesh(),
      make_calibrated_viewing_json(R"("material": "unlit", "color": [255, 255, 255], "background": [0, 0, 0])"));
  check_light(image, 10, 60, 0.5);  // 188, where averaging display values would give 128
}

TEST_CASE("both sides are lit alike unless back faces are culled, which is recorded") {
  const std::string both = make_calibrated_viewing_json(R"("lighting": "oblique")");
  const std::string front = make_calibrated_viewing_json(R"("lighting": "oblique", "culling": "back")");
  CHECK(compute_max_pixel_difference(render_test_image(make_square_mesh(), both),
                                     render_test_image(make_square_mesh(), both, {180, 0, 1})) <= 1);
  CHECK(find_foreground_bounds(render_test_image(make_square_mesh(), front)).width == 101);
  CHECK(find_foreground_bounds(render_test_image(make_square_mesh(), front, {180, 0, 1})).width == 0);
  check_contains(render::describe_sampling(parse_viewing_text(front)), "back faces culled");
  check_contains(render::describe_sampling(parse_viewing_text(both)), "no culling");
}

TEST_CASE("a flipped face is lit like its neighbours, and leaves a hole only if back faces are culled") {
  Mesh mesh = make_square_mesh();
  mesh.triangles[1] = {0, 3, 2};
  CHECK(compute_max_pixel_difference(
            render_test_image(mesh, make_calibrated_viewing_json(R"("culling": "none")")),
            render_test_image(make_square_mesh(), make_calibrated_viewing_json(R"("culling": "none")"))) <= 1);
  const Image culled = render_test_image(mesh, make_calibrated_viewing_json(R"("culling": "back")"));
  CHECK(get_pixel_rgb(culled, 30, 30) == Rgb{128, 128, 128});
  CHECK(get_pixel_rgb(culled, 90, 90) ==
        get_pixel_rgb(render_test_image(make_square_mesh(), make_calibrated_viewing_json(R"("culling": "none")")), 90,
                      90));
}

TEST_CASE("flat shading and creases use face normals") {
  const std::string lights = R"("color": [255, 255, 255], "ambient": 0, "lighting": [{"from": [0, 3, 4]}])";
  check_light(render_test_image(make_cube_mesh(), make_calibrated_viewing_json(lights)), 100, 25, 0.8);
  check_light(render_test_image(make_cube_mesh(),
                                make_calibrated_viewing_json(lights + R"(, "shading": "flat", "crease_deg": 180)")),
              100, 25, 0.8);
  // Smoothed, the normal at (x, y) on the front face is along (x, y, 1).
  check_light(render_test_image(make_cube_mesh(), make_calibrated_viewing_json(lights + R"(, "crease_deg": 180)")), 100,
              25, (0.7 * 0.6 + 0.8) / std::sqrt(0.64 + 0.49 + 1));
}

TEST_CASE("colours and textures keep their values and orientation") {
  const std::string unlit = make_calibrated_viewing_json(R"("material": "unlit", "texture_filter": "nearest")");
  const Image textured = render_test_image(
      make_textured_square({2, 2, {200, 0, 0, 255, 0, 128, 0, 255, 0, 0, 60, 255, 255, 255, 255, 255}}), unlit);
  CHECK(get_pixel_rgb(textured, 30, 30) == Rgb{200, 0, 0});
  CHECK(get_pixel_rgb(textured, 90, 30) == Rgb{0, 128, 0});
  CHECK(get_pixel_rgb(textured, 30, 90) == Rgb{0, 0, 60});

  Mesh mesh = make_square_mesh();
  mesh.triangle_colors = {Color(10, 20, 30) / 255.0F, Color(250, 128, 1) / 255.0F};
  CHECK(get_pixel_rgb(render_test_image(mesh, unlit), 90, 90) == Rgb{10, 20, 30});
  CHECK(get_pixel_rgb(render_test_image(mesh, unlit), 30, 30) == Rgb{250, 128, 1});
  mesh.vertex_colors = {Color(0), Color(1), Color(1), Color(0)};
  check_light(render_test_image(mesh, unlit), 60, 40, 0.5);
  CHECK(compute_max_pixel_difference(render_test_image(mesh, R"({"material": "diffuse", "extent_px": 40})"),
                                     render_test_image(make_square_mesh(), R"({"extent_px": 40})")) == 0);
}

TEST_CASE("a minified texture converges to its mean in linear light") {
  Image stripes{512, 300};
  for (int i = 0; i < stripes.width * stripes.height; ++i) stripes.rgba.insert(stripes.rgba.end(), 4, i % 2 * 255);
  check_light(render_test_image(make_textured_square(stripes), make_calibrated_viewing_json(R"("material": "unlit")")),
              47, 71, 0.5, 1.5);
}

TEST_CASE("a magnified texture is blended in linear light, which OpenGL leaves to the driver") {
  const Mesh mesh = make_textured_square({2, 1, {0, 0, 0, 255, 255, 255, 255, 255}});
  check_light(render_test_image(mesh, make_calibrated_viewing_json(R"("material": "unlit")")), 60, 40, 0.5, 1.5);
}

TEST_CASE("a triangle that misses its pixel's centre takes no colour from beyond its part of the texture") {
  // Slivers across the grey middle of a texture that is otherwise red.
  Image atlas{16, 1};
  for (int x = 0; x < atlas.width; ++x) {
    const std::uint8_t other = x < 4 || x >= 12 ? 0 : 200;
    atlas.rgba.insert(atlas.rgba.end(), {200, other, other, 255});
  }
  const Mesh sliver = make_textured_square(atlas);
  Mesh mesh{.materials = sliver.materials};
  for (int i = 0; i < 300; ++i) {
    const auto first = static_cast<std::uint32_t>(mesh.positions.size());
    for (const Vec3& corner : sliver.positions)
      mesh.positions.emplace_back((2 * i - 299 + corner.x) / 300, corner.y, 0);
    for (const Triangle& t : sliver.triangles) mesh.triangles.push_back({first + t[0], first + t[1], first + t[2]});
    for (const glm::vec2& uv : sliver.corner_uvs) mesh.corner_uvs.emplace_back(0.3F + 0.4F * uv.x, uv.y);
  }
  mesh.triangle_materials.resize(mesh.triangles.size());
  const Image image =
      render_test_image(mesh, make_calibrated_viewing_json(R"("material": "unlit", "texture_filter": "bilinear")"));
  for (int x = 20; x < 100; x += 7) CHECK(get_pixel_rgb(image, x, 60) == Rgb{200, 200, 200});
}

TEST_CASE("an incremental upload gives the same image") {
  Image noise{33, 17};
  for (int i = 0; i < 4 * 33 * 17; ++i) noise.rgba.push_back(static_cast<std::uint8_t>(i * 37));
  const Mesh mesh = make_textured_square(noise);
  const ViewingConditions viewing = parse_viewing_text(R"({"extent_px": 40})");
  const Image expected = render_test_image(mesh, mesh, viewing);
  render::GpuMesh uploaded(render::prepare_mesh(mesh, compute_scene_framing(mesh, viewing)));
  int step_count = 1;
  while (!uploaded.upload_data(50)) ++step_count;
  CHECK(step_count > 17);
  render::Renderer renderer;
  render::RenderTarget view;
  renderer.draw_mesh(uploaded, {}, view);
  CHECK(compute_max_pixel_difference(view.read_pixels(), expected) == 0);
}

TEST_CASE("anti-aliasing that the driver does not support is rejected, not replaced") {
  ensure_gl_context();
  render::Renderer renderer;
  ViewingConditions viewing;
  renderer.prepare_for_viewing(viewing);
  for (const int sample_count : {3, 256}) {
    viewing.sample_count = sample_count;
    check_contains(capture_error_message([&] { renderer.prepare_for_viewing(viewing); }), "viewing.antialiasing");
  }
}
