#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <glm/common.hpp>

#include "analysis/metrics/registry/registry.h"
#include "core/random.h"
#include "tests/analysis/metrics/meshes/sample_meshes.h"
#include "tests/helpers/checks.h"

namespace meshjury::test {
namespace {

void check_same_scores(const std::vector<metrics::Score>& scores, const std::vector<metrics::Score>& expected) {
  const auto names = list_mesh_metric_names();
  for (std::size_t i = 0; i < names.size(); ++i) {
    REQUIRE_MESSAGE(scores[i].value, names[i], ": ", scores[i].not_applicable);
    CHECK_MESSAGE(*scores[i].value / expected[i].value.value() == doctest::Approx(1).epsilon(1e-6), names[i]);
  }
}

/// Checks that each metric gives a finite value and map, or a not-applicable reason other than the fallback for
/// overflow.
void check_finite_scores(const Mesh& reference, const Mesh& distorted) {
  const auto names = list_mesh_metric_names();
  const auto scores = compute_all_scores(reference, distorted);
  for (std::size_t i = 0; i < names.size(); ++i) {
    CAPTURE(names[i]);
    CHECK(scores[i].value.has_value() == scores[i].not_applicable.empty());
    CHECK(scores[i].not_applicable.find("differ too much") == std::string::npos);
    if (!scores[i].value) continue;
    CHECK(*scores[i].value >= 0);
    CHECK(scores[i].map.size() == distorted.positions.size());
    CHECK(std::ranges::all_of(scores[i].map, [](float value) { return std::isfinite(value) && value >= 0; }));
  }
}

Mesh add_unused_vertex(Mesh mesh) {
  mesh.positions.insert(mesh.positions.begin(), Vec3(50, 60, 70));
  mesh.vertex_colors.insert(mesh.vertex_colors.begin(), {0, 0, 0});
  for (stimuli::Triangle& t : mesh.triangles) t = {t[0] + 1, t[1] + 1, t[2] + 1};
  return mesh;
}

/// Duplicates the vertices of the faces with x > 0.
Mesh add_seam(Mesh mesh) {
  const auto count = static_cast<std::uint32_t>(mesh.positions.size());
  const Mesh original = mesh;
  mesh.positions.insert(mesh.positions.end(), original.positions.begin(), original.positions.end());
  mesh.vertex_colors.insert(mesh.vertex_colors.end(), original.vertex_colors.begin(), original.vertex_colors.end());
  for (stimuli::Triangle& t : mesh.triangles) {
    if (mesh.positions[t[0]].x > 0) t = {t[0] + count, t[1] + count, t[2] + count};
  }
  return mesh;
}

Mesh reverse_vertex_order(Mesh mesh) {
  std::ranges::reverse(mesh.positions);
  std::ranges::reverse(mesh.vertex_colors);
  const auto last = static_cast<std::uint32_t>(mesh.positions.size() - 1);
  for (stimuli::Triangle& t : mesh.triangles) t = {last - t[0], last - t[1], last - t[2]};
  return mesh;
}

TEST_CASE("triangle soups, seams and unreferenced vertices do not change the scores") {
  const Mesh reference = make_half_rough_ball(8);
  const Mesh distorted = add_radial_noise(reference, 0.01, 2);
  const auto baseline = compute_all_scores(reference, distorted);
  for (const auto& convert_storage :
       std::vector<std::function<Mesh(const Mesh&)>>{convert_to_soup, add_seam, add_unused_vertex}) {
    check_same_scores(compute_all_scores(convert_storage(reference), distorted), baseline);
    check_same_scores(compute_all_scores(reference, convert_storage(distorted)), baseline);
    check_same_scores(compute_all_scores(convert_storage(reference), convert_storage(distorted)), baseline);
  }
}

TEST_CASE("error maps are indexed by the stored vertices") {
  const Mesh reference = make_half_rough_ball(8);
  const Mesh distorted = add_radial_noise(reference, 0.01, 2);
  for (const std::string name : {"hausdorff", "l2"}) {
    const std::vector<float> baseline = compute_mesh_score(reference, distorted, name).map;
    const std::vector<float> soup = compute_mesh_score(reference, convert_to_soup(distorted), name).map;
    CHECK(soup[3 * 100 + 2] == baseline[distorted.triangles[100][2]]);
    CHECK(compute_mesh_score(reference, add_unused_vertex(distorted), name).map[0] == 0);
  }
}

TEST_CASE("metrics that require shared connectivity report why they do not apply") {
  const Mesh reference = make_half_rough_ball(8);
  const Mesh distorted = add_radial_noise(reference, 0.01, 2);
  const auto names = list_mesh_metric_names();
  const auto baseline = compute_all_scores(reference, distorted);
  const auto reordered = compute_all_scores(reference, reverse_vertex_order(distorted));
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (metrics::find_metric(names[i]).required_input == metrics::RequiredInput::same_connectivity) {
      CHECK(!reordered[i].value);
      check_contains(reordered[i].not_applicable, "the vertices were reordered");
    } else {
      CHECK(reordered[i].value.value() / baseline[i].value.value() == doctest::Approx(1).epsilon(1e-6));
    }
  }
  check_contains(compute_mesh_score(reference, make_half_rough_ball(4), "dame").not_applicable,
                 "1280 triangles and the distorted mesh 320");

  Mesh flipped = make_grid_square(2);
  flipped.triangles[0] = {0, 1, 3};
  flipped.triangles[1] = {1, 4, 3};
  check_contains(compute_mesh_score(make_grid_square(2), flipped, "l2").not_applicable, "join other vertices");
  check_contains(
      compute_mesh_score(convert_to_soup(make_grid_square(2)), convert_to_soup(flipped), "l2").not_applicable,
      "join other vertices");
  check_contains(compute_mesh_score(make_grid_square(2), make_grid_square(2), "color_deviation").not_applicable,
                 "colours");
  check_contains(compute_mesh_score(make_grid_square(2), make_grid_square(2), "uv_deviation").not_applicable,
                 "texture coordinates");
}

TEST_CASE("face order and corner order do not affect scores if vertex indices are unchanged") {
  const Mesh reference = make_half_rough_ball(8);
  const Mesh distorted = add_radial_noise(reference, 0.01, 2);
  Mesh shuffled = distorted;
  Random(1).shuffle_items(shuffled.triangles);
  for (stimuli::Triangle& t : shuffled.triangles) t = {t[1], t[2], t[0]};
  for (const std::string name : {"l2", "dame", "msdm", "strain"}) {
    CHECK(compute_metric_value(reference, shuffled, name) == compute_metric_value(reference, distorted, name));
  }
}

TEST_CASE("a seam opened by the distortion preserves the stored vertex correspondence") {
  const Mesh reference{.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 0, 0}, {1, 1, 0}},
                       .triangles = {{0, 1, 2}, {3, 4, 2}}};
  Mesh opened = reference;
  opened.positions[3].z = 1;
  CHECK(compute_metric_value(reference, opened, "l2") == doctest::Approx(1.0 / 5));
}

TEST_CASE("collapsed, flat and tiny meshes give finite scores or a reason") {
  const Mesh ball = make_half_rough_ball(6);
  const std::vector<Mesh> meshes{ball,
                                 transform_positions(ball, [](const Vec3& p) { return glm::round(p * 3.0) / 3.0; }),
                                 transform_positions(ball, [](const Vec3& p) { return Vec3(p.x, p.y, 0); }),
                                 transform_positions(ball, [](const Vec3& p) { return Vec3(p.x, 0, 0); }),
                                 transform_positions(ball, [](const Vec3&) { return Vec3(1); }),
                                 make_grid_square(1)};
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    CAPTURE(i);
    check_finite_scores(ball, meshes[i]);
    check_finite_scores(meshes[i], ball);
    check_finite_scores(meshes[i], meshes[i]);
  }
  check_contains(compute_mesh_score(ball, transform_positions(ball, [](const Vec3& p) { return p * 1e200; }), "msdm2")
                     .not_applicable,
                 "1e30");
  check_contains(compute_mesh_score(ball, meshes[4], "mean").not_applicable, "no area");
}

TEST_CASE("random meshes with non-manifold, flipped and repeated faces give finite scores or a reason") {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Mesh random_mesh;
    for (int v = 0; v < 8; ++v)
      random_mesh.positions.push_back(Vec3{random.draw_index(3), random.draw_index(3), random.draw_index(3)});
    const auto draw_vertex = [&] { return static_cast<std::uint32_t>(random.draw_index(8)); };
    for (int face = 0; face < 15 + 15 * static_cast<int>(seed); ++face)
      random_mesh.triangles.push_back({draw_vertex(), draw_vertex(), draw_vertex()});
    check_finite_scores(random_mesh, add_radial_noise(random_mesh, 0.1, seed));
  }
}

TEST_CASE("a high-valence fan is sorted like a low-valence one") {
  constexpr std::uint32_t count = 300;
  Mesh cone{.positions = {{0, 0, 1}}};
  for (std::uint32_t i = 0; i < count; ++i) {
    cone.positions.emplace_back(std::cos(2 * std::numbers::pi * i / count), std::sin(2 * std::numbers::pi * i / count),
                                0);
    cone.triangles.push_back({0, 1 + i, 1 + (i + 1) % count});
  }
  Random(1).shuffle_items(cone.triangles);
  const Mesh flat = transform_positions(cone, [](const Vec3& p) { return Vec3(p.x, p.y, 0); });
  // The normals of neighbouring faces are a turn of 2 pi / count apart, on a circle of this radius.
  const double radius = 1 / std::sqrt(1 + std::pow(std::cos(std::numbers::pi / count), 2));
  CHECK(compute_metric_value(flat, cone, "dame") ==
        doctest::Approx(2 * std::asin(radius * std::sin(std::numbers::pi / count))));
}

}  // namespace
}  // namespace meshjury::test
