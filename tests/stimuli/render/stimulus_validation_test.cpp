#include "stimuli/viewing/stimulus_validation.h"

#include <format>
#include <ranges>
#include <vector>

#include <glm/matrix.hpp>

#include "core/random.h"
#include "core/text.h"
#include "stimuli/render/prepared_mesh.h"
#include "stimuli/viewing/comparison/difference_finder.h"
#include "tests/helpers/checks.h"
#include "tests/stimuli/render/scenes.h"

using namespace meshjury;
using namespace meshjury::stimuli;
using namespace meshjury::test;

namespace {

Mesh make_noisy_ellipsoid(std::uint64_t seed, double roughness = 0.05) {
  Mesh mesh = make_unit_sphere(16);
  Random random(seed);
  for (Vec3& position : mesh.positions) {
    if (std::abs(position.y) < 1) position *= 1 + roughness * random.draw_uniform(-1, 1);
    position.x *= 0.6;
  }
  return mesh;
}

/// Returns a triangle soup, as in an STL file, with shuffled triangles and rotated corners.
Mesh make_shuffled_soup(const Mesh& mesh, std::uint64_t seed) {
  Random random(seed);
  std::vector<Triangle> triangles = mesh.triangles;
  random.shuffle_items(triangles);
  Mesh soup;
  for (const Triangle& triangle : triangles) {
    const auto first = static_cast<std::uint32_t>(soup.positions.size());
    const std::size_t first_corner = random.draw_index(3);
    for (std::size_t i = 0; i < 3; ++i) soup.positions.push_back(mesh.positions[triangle[(i + first_corner) % 3]]);
    soup.triangles.push_back({first, first + 1, first + 2});
  }
  return soup;
}

std::string format_stimulus_warnings(const Mesh& mesh, const Mesh& reference, const std::string& viewing = "{}") {
  const SceneFraming framing = compute_scene_framing(reference, parse_viewing_text(viewing));
  std::vector<StimulusWarning> warnings = check_geometry(mesh, reference, framing);
  warnings.append_range(check_coloring(mesh, framing));
  warnings.append_range(DifferenceFinder(reference, framing.viewing).find_differences(mesh) |
                        std::views::transform(make_unfair_warning) | std::ranges::to<std::vector>());
  return join_strings(warnings | std::views::transform(&StimulusWarning::description) | std::ranges::to<std::vector>(),
                      "\n");
}

}  // namespace

TEST_CASE("a copy with reordered and duplicated vertices renders the same and has the same prepared vertex count") {
  const ViewingConditions viewing = parse_viewing_text(R"({"extent_px": 150})");
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    const Mesh mesh = make_noisy_ellipsoid(seed);
    const Mesh soup = make_shuffled_soup(mesh, seed);
    const Image original = render_test_image(mesh, mesh, viewing, {20, 10, 1});
    const Image copy = render_test_image(soup, mesh, viewing, {20, 10, 1});
    int changed_count = 0;
    for (int i = 0; i < 150 * 150; ++i) changed_count += std::abs(original.rgba[4 * i] - copy.rgba[4 * i]) > 1 ? 1 : 0;
    CHECK(changed_count <= 5);  // where two triangles tie in depth at a sample, their order decides
    CHECK(compute_max_pixel_difference(original, copy) <= 8);
  }
  const Mesh ball = make_unit_sphere(16);
  CHECK(render::prepare_mesh(make_shuffled_soup(ball, 1), compute_scene_framing(ball, viewing)).vertices.size() ==
        15 * 32 + 2);
}

TEST_CASE("one policy for normals covers a reference and its versions") {
  const Mesh without_normals = make_square_mesh();
  Mesh tilted = without_normals;
  tilted.corner_normals.assign(6, {0, 3, 4});
  const std::string light =
      R"({"extent_px": 40, "color": [255, 255, 255], "ambient": 0, "lighting": [{"from": [0, 0, 1]}])";
  const ViewingConditions computed = parse_viewing_text(light + "}");
  CHECK(compute_max_pixel_difference(render_test_image(tilted, tilted, computed),
                                     render_test_image(without_normals, tilted, computed)) == 0);
  check_contains(format_stimulus_warnings(without_normals, tilted), "has no normals, while its reference has");
  check_contains(format_stimulus_warnings(tilted, without_normals), "has normals, while its reference has none");

  const ViewingConditions stored = parse_viewing_text(light + R"(, "normals": "file"})");
  CHECK(get_pixel_rgb(render_test_image(tilted, tilted, stored), 20, 20)[0] == std::lround(encode_srgb_level(0.8)));
  check_contains(capture_error_message([&] { render_test_image(without_normals, tilted, stored); }), "no normals");
}

TEST_CASE("degenerate, doubled and flipped triangles leave no dark or undefined pixels") {
  Mesh mesh = make_square_mesh();
  mesh.positions.emplace_back(0, 0, 0);
  mesh.triangles = {{0, 1, 2}, {0, 3, 2}, {0, 2, 1}, {0, 0, 1}, {0, 4, 2}, {0, 2, 3}};
  for (const char* viewing : {R"({"extent_px": 64})", R"({"extent_px": 64, "crease_deg": 180})"}) {
    CHECK(compute_max_pixel_difference(render_test_image(mesh, viewing),
                                       render_test_image(make_square_mesh(), viewing)) <= 1);
  }
  const Mesh point{.positions{{1, 1, 1}}, .triangles{{0, 0, 0}}};
  CHECK(find_foreground_bounds(render_test_image(point, R"({"extent_px": 16})")).width == 0);
}

TEST_CASE("a half-size or moved stimulus is drawn as it is, unless alignment is asked for") {
  const Mesh reference = scale_and_translate(make_square_mesh(), 3, {1e7, 0, 0});
  const Mesh half = scale_and_translate(make_square_mesh(), 1.5, {1e7 + 1.5, 0, 0});
  ViewingConditions viewing = parse_viewing_text(R"({"extent_px": 300, "model_width_px": 200})");
  CHECK(find_foreground_bounds(render_test_image(reference, reference, viewing)).width == 200);
  const PixelBounds small = find_foreground_bounds(render_test_image(half, reference, viewing));
  CHECK(small.width == 100);
  CHECK(small.height == 100);
  CHECK(small.left == 150);
  check_contains(format_stimulus_warnings(half, reference), "0.5 times the size");
  check_contains(format_stimulus_warnings(half, reference), "moved by 17.7%");

  viewing.align = true;
  CHECK(compute_max_pixel_difference(render_test_image(half, reference, viewing),
                                     render_test_image(reference, reference, viewing)) == 0);
  CHECK(format_stimulus_warnings(half, reference, R"({"align": true})").empty());
}

TEST_CASE("noise is not reported as a translation, but swapped axes are reported") {
  const Mesh reference = make_noisy_ellipsoid(1, 0);
  for (std::uint64_t seed = 1; seed <= 10; ++seed)
    CHECK(format_stimulus_warnings(make_noisy_ellipsoid(seed), reference).empty());
  Mesh rotated = reference;
  for (Vec3& position : rotated.positions) position = {position.y, -position.x, position.z};
  check_contains(format_stimulus_warnings(rotated, reference), "may be turned");
  CHECK(check_proportions(rotated, reference, compute_scene_framing(reference, {})).size() == 1);
  CHECK(
      check_proportions(scale_and_translate(reference, 0.5), reference, compute_scene_framing(reference, {})).empty());
}

TEST_CASE("missing colours are reported, and an exporter's default colour is not shown") {
  Mesh colored = make_square_mesh();
  colored.vertex_colors = {Color(0), Color(1), Color(1), Color(0)};
  Mesh textured = make_square_mesh();
  textured.corner_uvs.resize(6, glm::vec2(0));
  textured.materials.push_back({.texture = std::make_shared<Image>(1, 1, std::vector<std::uint8_t>(4))});
  textured.triangle_materials = {0, 0};
  check_contains(format_stimulus_warnings(make_square_mesh(), colored), "has no colours");
  check_contains(format_stimulus_warnings(colored, textured), "has no texture");
  check_contains(format_stimulus_warnings(textured, make_square_mesh()), "without its texture");
  const auto capture_coloring_error = [&](const Mesh& mesh, const char* viewing) {
    return capture_error_message(
        [&] { require_coloring(mesh, compute_scene_framing(textured, parse_viewing_text(viewing))); });
  };
  check_contains(capture_coloring_error(make_square_mesh(), R"({"material": "textured"})"), "has no texture");
  check_contains(capture_coloring_error(make_square_mesh(), R"({"material": "vertex-color"})"), "has no colours");
  Mesh stripped = make_square_mesh();
  stripped.corner_uvs = textured.corner_uvs;
  check_contains(capture_coloring_error(stripped, "{}"), "has lost its texture");
  CHECK(format_stimulus_warnings(make_square_mesh(), textured, R"({"material": "diffuse"})").empty());

  Mesh grey = make_square_mesh();
  grey.vertex_colors.assign(4, Color(0.75F));
  const ViewingConditions viewing = parse_viewing_text(R"({"extent_px": 32})");
  CHECK(compute_max_pixel_difference(render_test_image(grey, grey, viewing),
                                     render_test_image(make_square_mesh(), grey, viewing)) == 0);
  CHECK(format_stimulus_warnings(make_square_mesh(), grey).empty());
}

TEST_CASE("the reference fits the view in every pose, and fills it") {
  Random random(5);
  for (const int field_deg : {0, 20, 90}) {
    const std::string viewing = std::format(R"({{"extent_px": 100, "field_of_view_deg": {}}})", field_deg);
    CHECK(std::abs(find_foreground_bounds(render_test_image(make_unit_sphere(32), viewing)).width - 96) <= 1);
    for (int i = 0; i < 12; ++i) {
      const PixelBounds box = find_foreground_bounds(
          render_test_image(make_cube_mesh(), viewing, {random.draw_uniform(0, 360), random.draw_uniform(-90, 90), 1}));
      CHECK(std::min(box.left, box.top) >= 1);
      CHECK(std::max(box.left + box.width, box.top + box.height) <= 99);
    }
  }
}

TEST_CASE("the model size is exact in perspective, and a view that would clip the model is rejected") {
  CHECK(find_foreground_bounds(render_test_image(make_cube_mesh(), R"({"model_height_px": 120, "extent_px": 200})"))
            .height == 120);
  // A rotating cube's width grows by a factor of sqrt(2).
  check_contains(capture_error_message([] {
                   render_test_image(make_cube_mesh(), R"({"model_height_px": 100, "field_of_view_deg": 0})");
                 }),
                 "of 142");
}

TEST_CASE("a tile is the same image at a smaller size") {
  const ViewingConditions viewing = parse_viewing_text(R"({"extent_px": 300, "model_width_px": 200})");
  CHECK(find_foreground_bounds(render_test_image(make_square_mesh(), make_square_mesh(), viewing, {}, 60)).width == 40);
  CHECK(find_foreground_bounds(render_test_image(make_square_mesh(), make_square_mesh(), viewing, {0, 0, 0.5})).width ==
        100);
}

TEST_CASE("the up axis points up, and yaw and pitch turn as documented") {
  const std::array<Vec3, 6> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};
  const auto find_marker_bounds = [](const Vec3& position, const std::string& up, const Pose& pose) {
    const ViewingConditions viewing = parse_viewing_text(R"({"extent_px": 100, "up": ")" + up + "\"}");
    return find_foreground_bounds(
        render_test_image(scale_and_translate(make_cube_mesh(), 0.1, position), make_cube_mesh(), viewing, pose));
  };
  for (std::size_t i = 0; i < axes.size(); ++i) {
    CHECK(find_marker_bounds(axes[i], up_axis_names[i], {}).top < 25);
    CHECK(glm::determinant(SceneFraming{{.up = static_cast<UpAxis>(i)}}.get_up_axis_rotation()) == 1);
  }
  CHECK(find_marker_bounds({0, 0, 1}, "y", {90, 0, 1}).left > 70);
  CHECK(find_marker_bounds({0, 0, 1}, "y", {0, 90, 1}).top > 70);
}
