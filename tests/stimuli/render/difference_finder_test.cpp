#include "stimuli/viewing/comparison/difference_finder.h"

#include <algorithm>
#include <array>
#include <format>
#include <functional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include <glm/gtc/quaternion.hpp>

#include "core/context.h"
#include "core/random.h"
#include "core/text.h"
#include "stimuli/generation/distortions/distortion.h"
#include "stimuli/generation/shapes/shapes.h"
#include "stimuli/viewing/comparison/color_samples.h"
#include "tests/helpers/checks.h"
#include "tests/helpers/test_paths.h"
#include "tests/stimuli/render/scenes.h"

namespace meshjury::test::differences {
namespace {

using namespace meshjury::stimuli;

Mesh apply_distortion(Mesh mesh, const std::string& text) {
  const Distortion distortion = parse_distortion(text, 1);
  return apply_distortions(std::move(mesh), {&distortion, 1}, Context());
}

/// About the centre of the box. `shift` is in box diagonals.
Mesh apply_transform(Mesh mesh, const glm::dmat3& linear, const Vec3& shift = Vec3(0)) {
  const BoundingBox box = compute_bounding_box(mesh);
  for (Vec3& position : mesh.positions)
    position = box.get_centre() + linear * (position - box.get_centre()) + shift * box.get_diagonal();
  return mesh;
}

glm::dmat3 make_axis_rotation(const Vec3& axis, double angle_deg) {
  return glm::mat3_cast(glm::angleAxis(glm::radians(angle_deg), glm::normalize(axis)));
}

/// As a codec does, so that no index corresponds to the reference's.
Mesh reverse_triangle_order(Mesh mesh) {
  std::ranges::reverse(mesh.triangles);
  std::ranges::reverse(mesh.triangle_materials);
  std::ranges::reverse(mesh.triangle_colors);
  std::ranges::reverse(mesh.corner_uvs);
  for (std::size_t i = 0; i < mesh.corner_uvs.size(); i += 3) std::swap(mesh.corner_uvs[i], mesh.corner_uvs[i + 2]);
  mesh.corner_normals.clear();
  return mesh;
}

/// Changes the vertex colours and the texels.
Mesh map_colors(Mesh mesh, const std::function<Color(const Color&)>& map_color) {
  for (Color& color : mesh.vertex_colors) color = glm::clamp(map_color(color), 0.0F, 1.0F);
  for (Material& material : mesh.materials) {
    if (!material.texture) continue;
    Image image = *material.texture;
    for (std::size_t i = 0; i < image.rgba.size(); i += 4) {
      const Color color = map_color(Color(image.rgba[i], image.rgba[i + 1], image.rgba[i + 2]) / 255.0F);
      for (int c = 0; c < 3; ++c)
        image.rgba[i + c] = static_cast<std::uint8_t>(std::clamp(color[c] * 255 + 0.5F, 0.0F, 255.0F));
    }
    material.texture = std::make_shared<const Image>(std::move(image));
  }
  return mesh;
}

/// Compares versions with one reference, each in its own triangle order and in another.
class ComparisonFixture {
 public:
  explicit ComparisonFixture(Mesh mesh, const ViewingConditions& viewing = {})
      : reference(std::move(mesh)), finder_(reference, viewing) {}

  /// `expected_kinds` are the names of all kinds, separated by spaces.
  void check_kinds(const std::string& label, const Mesh& version, const std::string& expected_kinds) const {
    for (const bool is_reordered : {false, true}) {
      const std::vector<Difference> found =
          finder_.find_differences(is_reordered ? reverse_triangle_order(version) : version);
      const std::string kinds = join_strings(found | std::views::transform([](const Difference& each) {
                                               return std::string(difference_kind_names[std::to_underlying(each.kind)]);
                                             }) | std::ranges::to<std::vector>(),
                                             " ");
      CHECK_MESSAGE(
          kinds == expected_kinds, label, std::string(is_reordered ? ", reordered: " : ": "),
          join_strings(found | std::views::transform(&Difference::description) | std::ranges::to<std::vector>(), "; "));
    }
  }

  [[nodiscard]] std::string describe_differences(const Mesh& version) const {
    return join_strings(finder_.find_differences(version) | std::views::transform(&Difference::description) |
                            std::ranges::to<std::vector>(),
                        "; ");
  }

  const Mesh reference;

 private:
  DifferenceFinder finder_;
};

void check_strong_distortions(const std::string& source) {
  CAPTURE(source);
  const ComparisonFixture fixture(load_mesh(parse_mesh_source(source), Context()), {.cull_back_faces = true});
  const Mesh& reference = fixture.reference;
  for (const char* text :
       {"noise:amplitude=0.005", "noise:amplitude=0.02", "noise:amplitude=0.1",
        "noise:amplitude=0.05,direction=any,distribution=gaussian", "noise:amplitude=0.05,region=rough",
        "smooth:iterations=20", "smooth:iterations=100", "smooth:iterations=500", "smooth:iterations=100,method=taubin",
        "quantize:bits=5", "quantize:bits=3", "quantize:bits=2", "draco:bits=4,uv_bits=4",
        "ripple:amplitude=0.03,wavelength=0.1", "ripple:amplitude=0.05,wavelength=0.5"}) {
    fixture.check_kinds(text, apply_distortion(reference, text), "");
  }
  // The seams of a texture set a higher minimum.
  for (const char* keep : reference.corner_uvs.empty() ? std::array{"0.05", "0.01"} : std::array{"0.3", "0.15"}) {
    const std::string text = std::format("simplify:keep={}", keep);
    fixture.check_kinds(text, apply_distortion(reference, text), "");
  }
  if (detect_coloring(reference) == Coloring::plain) return;
  for (const float level_count : {8.0F, 4.0F}) {
    const auto round_color = [=](const Color& color) {
      return glm::round(color * (level_count - 1)) / (level_count - 1);
    };
    const auto truncate_color = [=](const Color& color) {
      return glm::floor(color * level_count * 0.999F) / level_count;
    };
    fixture.check_kinds(std::format("rounded to {}", level_count), map_colors(reference, round_color), "");
    fixture.check_kinds(std::format("truncated to {}", level_count), map_colors(reference, truncate_color), "");
  }
  Random random(1);
  fixture.check_kinds(
      "colour noise",
      map_colors(reference, [&](const Color& color) { return color + Color(random.draw_uniform(-0.3, 0.3)); }), "");
  if (detect_coloring(reference) != Coloring::texture) return;
  for (const char* text : {"texture:scale=0.05", "texture:scale=0.01", "texture:scale=0.002"}) {
    fixture.check_kinds(text, apply_distortion(reference, text), "");
  }
}

/// `mirror_axis` is an axis along which the model is not symmetric.
void check_wrong_placements(const std::string& source, int mirror_axis) {
  CAPTURE(source);
  const ComparisonFixture fixture(load_mesh(parse_mesh_source(source), Context()));
  Random random(source.size());
  const auto get_direction = [&] {
    return glm::normalize(Vec3{random.draw_normal(), random.draw_normal(), random.draw_normal()});
  };
  const DifferenceFinder finder(fixture.reference, {});
  const auto check_variant = [&](const std::string& label, const Mesh& version, const char* expected_kind) {
    for (const Mesh& mesh : {version, reverse_triangle_order(version)}) {
      const auto kinds = finder.find_differences(mesh) | std::views::transform([](const Difference& difference) {
                           return std::string(difference_kind_names[std::to_underlying(difference.kind)]);
                         }) |
                         std::ranges::to<std::vector>();
      CHECK_MESSAGE(std::ranges::contains(kinds, expected_kind), label,
                    std::string(mesh.triangles == version.triangles ? "" : ", reordered"));
    }
  };
  for (const char* text : {"noise:amplitude=0.005", "simplify:keep=0.3"}) {
    CAPTURE(std::string(text));
    const Mesh version = apply_distortion(fixture.reference, text);
    glm::dmat3 mirror(1);
    mirror[mirror_axis] *= -1;
    check_variant("mirrored", apply_transform(version, mirror), "orientation");
    check_variant("z up", apply_transform(version, make_axis_rotation({1, 0, 0}, 90)), "orientation");
    check_variant("tilted", apply_transform(version, make_axis_rotation({1, 0, 0}, 15)), "orientation");
    check_variant("random rotation",
                  apply_transform(version, make_axis_rotation(get_direction(), random.draw_uniform(30, 150))),
                  "orientation");
    fixture.check_kinds("moved", apply_transform(version, glm::dmat3(1), 0.1 * get_direction()), "position");
    for (const double scale : {0.001, 0.8, 1.2}) {
      check_variant(std::format("scaled by {}", scale), apply_transform(version, glm::dmat3(scale)), "scale");
    }
  }
}

void check_wrong_colors(const std::string& source) {
  CAPTURE(source);
  const ComparisonFixture fixture(load_mesh(parse_mesh_source(source), Context()));
  for (const char* text : {"noise:amplitude=0.005", "simplify:keep=0.3"}) {
    CAPTURE(std::string(text));
    const Mesh version = apply_distortion(fixture.reference, text);
    fixture.check_kinds("darker", map_colors(version, [](const Color& color) { return 0.6F * color; }), "color");
    fixture.check_kinds("tinted", map_colors(version, [](const Color& color) { return color * Color(1, 0.5F, 0.5F); }),
                        "color");
    fixture.check_kinds("white", map_colors(version, [](const Color&) { return Color(1); }), "color");
    if (version.corner_uvs.empty()) {
      Mesh partly_black = version;
      std::fill_n(partly_black.vertex_colors.begin(), version.positions.size() / 2, Color(0));
      fixture.check_kinds("partly black", partly_black, "color");
      continue;
    }
    for (const Color& factor : {Color(0.8F), Color(1, 1, 0.7F)}) {
      Mesh tinted = version;
      for (Material& material : tinted.materials) material.color *= factor;
      fixture.check_kinds("Kd", tinted, "color");
    }
    Mesh flipped = version;
    for (glm::vec2& uv : flipped.corner_uvs) uv.y = 1 - uv.y;
    fixture.check_kinds("flipped", flipped, "texture");
    Mesh split = version;
    split.materials.push_back(split.materials[split.triangle_materials[0]]);
    std::fill_n(split.triangle_materials.begin(), split.triangles.size() / 4, split.materials.size() - 1);
    fixture.check_kinds("two equal materials", split, "");
    split.materials.back().color *= 0.5F;
    fixture.check_kinds("one darker material", split, "color");
    split.materials.back() = {};
    fixture.check_kinds("one bare material", split, "texture");
  }
}

std::string get_model_path(const char* name) { return (get_reference_data_path("meshes/models") / name).string(); }

}  // namespace

TEST_CASE("differences: strong distortions of the built-in shapes are fair as files") {
  for (const char* name : {"pebble", "globe"}) check_strong_distortions(std::format("shape:{}", name));
}

TEST_CASE("differences: strong distortions of real models are fair as files" * doctest::skip(!has_reference_data())) {
  for (const char* name : {"spot/cow.obj", "spot_vertex_colours.ply", "../faces/neutral.ply"}) {
    check_strong_distortions(get_model_path(name));
  }
}

TEST_CASE("differences: wrong placements and colours of the built-in shapes are found") {
  for (const char* name : {"knot", "globe"}) check_wrong_placements(std::format("shape:{}", name), 1);
  check_wrong_placements("shape:gear", 2);
  check_wrong_colors("shape:globe");
}

TEST_CASE("differences: wrong placements and colours of real models are found" * doctest::skip(!has_reference_data())) {
  check_wrong_placements(get_model_path("demosthenes.obj"), 2);
  for (const char* name : {"spot/cow.obj", "spot_vertex_colours.ply", "marble_bust/marble_bust_01_1k.gltf"}) {
    check_wrong_colors(get_model_path(name));
  }
}

TEST_CASE("differences: a symmetric shape may be rotated, unless its texture shows it") {
  const ComparisonFixture sphere(make_shape("sphere"));
  const ComparisonFixture globe(make_shape("globe"));
  Random random(3);
  for (int i = 0; i < 4; ++i) {
    const glm::dmat3 rotation = make_axis_rotation({random.draw_normal(), random.draw_normal(), random.draw_normal()},
                                                   random.draw_uniform(10, 180));
    sphere.check_kinds("sphere", apply_transform(sphere.reference, rotation), "");
    globe.check_kinds("globe", apply_transform(globe.reference, rotation), "orientation");
  }
  const ComparisonFixture box(make_shape("cube"));
  box.check_kinds("90 degrees", apply_transform(box.reference, make_axis_rotation({0, 1, 0}, 90)), "");
  box.check_kinds("45 degrees", apply_transform(box.reference, make_axis_rotation({0, 1, 0}, 45)), "orientation");
  CHECK(sphere.describe_differences(apply_distortion(sphere.reference, "smooth:iterations=20")) == "");
}

TEST_CASE("differences: the description has the transform that was applied") {
  const ComparisonFixture shell(make_shape("shell"));
  const Mesh rotated = apply_transform(shell.reference, make_axis_rotation({-1, 0, 0}, 90));
  check_contains(shell.describe_differences(rotated), "by 90 degrees about the axis (-1, 0, 0)");
  check_contains(shell.describe_differences(reverse_triangle_order(rotated)),
                 "by 90 degrees about the axis (-1, 0, 0)");
  check_contains(shell.describe_differences(apply_transform(shell.reference, glm::dmat3(25.4))), "to 25.4 times");
  check_contains(shell.describe_differences(apply_transform(shell.reference, glm::dmat3(1), {0, 0.2, 0})), "by 20.0%");
}

TEST_CASE("differences: only what the viewing conditions show counts") {
  const Mesh knot = make_shape("knot");
  Mesh inside_out = knot;
  for (Triangle& triangle : inside_out.triangles) std::swap(triangle[1], triangle[2]);
  ComparisonFixture(knot).check_kinds("both sides drawn", inside_out, "");
  ComparisonFixture(knot, {.cull_back_faces = true}).check_kinds("culled", inside_out, "winding");

  const ComparisonFixture aligned(knot, {.align = true});
  aligned.check_kinds("aligned", apply_transform(knot, glm::dmat3(100), {3, 0, 0}), "");
  aligned.check_kinds("rotated", apply_transform(knot, 100.0 * make_axis_rotation({1, 0, 0}, 90)), "orientation");

  Mesh dark = make_shape("globe");
  dark.materials.front().color = Color(0.4F);
  ComparisonFixture(make_shape("globe"), {.material = MaterialType::diffuse}).check_kinds("plain", dark, "");
}

TEST_CASE("differences: a sampled colour is the one that the renderer draws") {
  Mesh mesh = make_square_mesh();
  mesh.corner_uvs.assign(6, {0.25F, 0.75F});  // the top left texel
  mesh.materials.push_back(
      {.color = {0.9F, 0.5F, 0.7F},
       .texture = std::make_shared<Image>(
           2, 2, std::vector<std::uint8_t>{200, 120, 60, 255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255})});
  mesh.triangle_materials = {0, 0};
  const Rgb drawn = get_pixel_rgb(render_test_image(mesh, R"({"extent_px": 32, "material": "unlit"})"), 16, 16);
  const auto samples =
      comparison::sample_colors(mesh, comparison::choose_sample_sites(mesh, 1).sites, Coloring::texture);
  for (int c = 0; c < 3; ++c) CHECK(std::abs(255 * samples.at(0).drawn[c] - static_cast<float>(drawn[c])) <= 1);
}

}  // namespace meshjury::test::differences
