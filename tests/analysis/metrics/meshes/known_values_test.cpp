#include <algorithm>
#include <cmath>
#include <numbers>

#include <glm/geometric.hpp>

#include "analysis/metrics/error_map.h"
#include "analysis/metrics/registry/registry.h"
#include "core/random.h"
#include "tests/analysis/metrics/meshes/sample_meshes.h"
#include "tests/helpers/checks.h"

namespace meshjury::test {
namespace {

using doctest::Approx;

TEST_CASE("distances between a square and its tilted copy follow from geometry") {
  // A point x along the tilted square is 0.6 x above the flat one, and the other way round.
  const Mesh tilted =
      transform_positions(make_grid_square(7), [](const Vec3& p) { return Vec3(0.8 * p.x, p.y, 0.6 * p.x); });
  CHECK(compute_metric_value(make_grid_square(1), tilted, "hausdorff") == Approx(0.6).epsilon(1e-9));
  CHECK(compute_metric_value(make_grid_square(1), tilted, "mean") == Approx(0.3).epsilon(1e-6));
  CHECK(compute_metric_value(make_grid_square(1), tilted, "rms") == Approx(0.6 / std::sqrt(3)));
  CHECK(compute_metric_value(make_grid_square(1), tilted, "normal_deviation") == Approx(std::hypot(0.6, 0.2)));
}

TEST_CASE("the Hausdorff distance is found inside a face") {
  // The incentre of a 3-4-5 triangle is at distance 1 from its sides, and bisection never reaches it exactly.
  const Mesh triangle{.positions = {{0, 0, 0}, {4, 0, 0}, {0, 3, 0}}, .triangles = {{0, 1, 2}}};
  Mesh walls{.positions = triangle.positions};
  for (std::uint32_t i = 0; i < 3; ++i) {
    walls.positions.push_back(triangle.positions[i] + Vec3(0, 0, 0.25));
    walls.triangles.push_back({i, (i + 1) % 3, i + 3});
  }
  CHECK(compute_metric_value(triangle, walls, "hausdorff") == Approx(1).epsilon(1e-8));
}

TEST_CASE("the Hausdorff distance is found where it is the same along a line or over a plane") {
  Mesh slotted = make_grid_square(7);
  std::erase_if(slotted.triangles, [&](const stimuli::Triangle& t) { return t[0] % 8 == 2; });
  const auto rotate_point = [](const Vec3& p) {
    return Vec3(0.6 * p.x - 0.8 * p.y, 0.64 * p.x + 0.48 * p.y, 0.48 * p.x + 0.36 * p.y);
  };
  CHECK(compute_metric_value(transform_positions(make_grid_square(3), rotate_point),
                             transform_positions(slotted, rotate_point),
                             "hausdorff") == Approx(1.0 / 14).epsilon(1e-8));
  CHECK(compute_metric_value(transform_positions(make_grid_square(23), rotate_point),
                             transform_positions(make_grid_square(40), rotate_point), "hausdorff") < 1e-8);
  CHECK(compute_metric_value(
            make_grid_square(23),
            transform_positions(make_grid_square(40), [](const Vec3& p) { return p + Vec3(0, 0, 0.01); }),
            "hausdorff") == Approx(0.01).epsilon(1e-9));
}

TEST_CASE("the Hausdorff distance finds one missing face among many, on either side") {
  Mesh holed = make_grid_square(31);
  holed.triangles.erase(holed.triangles.begin() + 777);
  const double inradius = (2 - std::numbers::sqrt2) / 2 / 31;
  CHECK(compute_metric_value(make_grid_square(12), holed, "hausdorff") == Approx(inradius).epsilon(1e-8));
  CHECK(compute_metric_value(holed, make_grid_square(50), "hausdorff") == Approx(inradius).epsilon(1e-8));
}

TEST_CASE("distance maps show the error of a simplified mesh, whose vertices lie on the reference") {
  Mesh roof = make_grid_square(2);
  for (const int v : {1, 4, 7}) roof.positions[v].z = 0.1;
  for (const std::string name : {"mean", "rms", "saliency_distance"}) {
    CHECK(std::ranges::min(compute_mesh_score(roof, make_grid_square(1), name).map) > 0.03);
  }
  CHECK(std::ranges::max(compute_mesh_score(roof, make_grid_square(1), "hausdorff").map) == Approx(0.1));
}

TEST_CASE("vertex distances of a translation equal its norms") {
  const Mesh shifted = transform_positions(make_grid_square(3), [](const Vec3& p) { return p + Vec3(1, -2, 2); });
  CHECK(compute_metric_value(make_grid_square(3), shifted, "l1") == Approx(5.0 / 3));
  CHECK(compute_metric_value(make_grid_square(3), shifted, "gl1") == Approx(0.5 * 3));
  CHECK(compute_metric_value(make_grid_square(3), shifted, "gl2") == Approx(0.15 * 3));
  Mesh displaced = make_grid_square(3);
  displaced.positions[5].z = 2;
  CHECK(compute_metric_value(make_grid_square(3), displaced, "l2") == Approx(2.0 / 16));
  CHECK(compute_metric_value(make_grid_square(3), displaced, "vertex_rms") == Approx(2.0 / 4));
}

TEST_CASE("strain energy is half the sum of the squared principal strains") {
  const auto stretch_point = [](const Vec3& p) {
    return Vec3(1.2 * (0.6 * p.x - 0.8 * p.y), 0, 0.9 * (0.8 * p.x + 0.6 * p.y));
  };
  CHECK(compute_metric_value(make_grid_square(3), transform_positions(make_grid_square(3), stretch_point), "strain") ==
        Approx((0.04 + 0.01) / 2));
}

TEST_CASE("DAME is the change of a signed angle, masked by the reference's") {
  const auto make_folded_mesh = [](double angle) {
    return Mesh{.positions = {{0, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {std::cos(angle), 0, -std::sin(angle)}},
                .triangles = {{0, 1, 2}, {1, 0, 3}}};
  };
  CHECK(compute_metric_value(make_folded_mesh(0), make_folded_mesh(2), "dame") == Approx(2));
  CHECK(compute_metric_value(make_folded_mesh(0.1), make_folded_mesh(-0.1), "dame") == Approx(0.2 * std::exp(-0.49)));
}

TEST_CASE("total roughness grows with the square of a small amplitude") {
  const auto make_rough_square = [](double amplitude) {
    Random random(1);
    return transform_positions(make_grid_square(20),
                               [&](const Vec3& p) { return p + Vec3(0, 0, amplitude * random.draw_uniform(-1, 1)); });
  };
  for (const std::string name : {"3dwpm1", "3dwpm2"}) {
    CHECK(compute_metric_value(make_rough_square(1e-5), make_rough_square(2e-5), name) ==
          Approx(std::log(1 + 3.0)).epsilon(1e-3));
    CHECK(compute_metric_value(make_rough_square(2e-5), make_rough_square(1e-5), name) ==
          Approx(std::log(1 + 0.75)).epsilon(1e-3));
    check_contains(compute_mesh_score(make_grid_square(20), make_rough_square(1e-3), name).not_applicable,
                   "no roughness");
  }
}

TEST_CASE("attributes are compared at the nearest point, whatever the connectivity") {
  const auto add_test_attributes = [](Mesh mesh, float red) {
    for (const Vec3& p : mesh.positions) mesh.vertex_colors.emplace_back(red * p.x, p.y, 0);
    for (const stimuli::Triangle& t : mesh.triangles) {
      for (const std::uint32_t v : t) {
        mesh.corner_uvs.emplace_back(mesh.positions[v].x + red, mesh.positions[v].y);
        mesh.corner_normals.emplace_back(red, 0, std::sqrt(1 - red * red));
      }
    }
    return mesh;
  };
  const Mesh first = add_test_attributes(make_grid_square(2), 0.6F);
  const Mesh second = add_test_attributes(make_grid_square(5), 0.8F);
  CHECK(compute_metric_value(first, second, "color_deviation") == Approx(0.1));
  CHECK(compute_metric_value(first, second, "uv_deviation") == Approx(0.2));
  CHECK(compute_metric_value(first, second, "normal_deviation") == Approx(0.2 * std::numbers::sqrt2));
}

TEST_CASE("saliency peaks at a bump, and a plane has none") {
  const Vec3 bump_centre(0.3, 0.6, 0);
  const Mesh bumped = transform_positions(make_grid_square(80), [&](const Vec3& p) {
    return p + Vec3(0, 0, 0.02 * std::exp(-std::pow(glm::distance(p, bump_centre) / 0.03, 2)));
  });
  const std::vector<float> map = compute_mesh_score(bumped, bumped, "saliency").map;
  const auto peak = std::ranges::max_element(map);
  CHECK(glm::distance(make_grid_square(80).positions[peak - map.begin()], bump_centre) < 0.01);
  CHECK(*peak > 0.5);
  CHECK(map.front() < 1e-6);
  CHECK(std::ranges::max(compute_mesh_score(make_grid_square(9), make_grid_square(9), "saliency").map) == 0);
  CHECK(compute_metric_value(make_grid_square(9),
                             transform_positions(make_grid_square(9), [](const Vec3& p) { return p + Vec3(0, 0, 2); }),
                             "saliency_distance") == Approx(2));
}

TEST_CASE("local roughness distinguishes a rough region from a curved one") {
  const Mesh ball = make_half_rough_ball(25);
  const std::vector<float> map = compute_mesh_score(ball, ball, "local_roughness").map;
  double rough = 0;
  double smooth = 0;
  for (std::size_t v = 0; v < map.size(); ++v) {
    if (std::abs(ball.positions[v].y) > 0.3) (ball.positions[v].y > 0 ? rough : smooth) += map[v];
  }
  CHECK(rough > 20 * smooth);
}

TEST_CASE("the colour ramp increases in lightness, and a map's scale maximum ignores a few outliers") {
  for (int step = 0; step < 20; ++step)
    CHECK(metrics::get_ramp_color(step / 20.0).g < metrics::get_ramp_color((step + 1) / 20.0).g);
  CHECK(metrics::get_ramp_color(7) == metrics::get_ramp_color(1));
  std::vector<float> map(1000, 0);
  CHECK(metrics::compute_map_scale_max(map) == 0);
  map[3] = 50;
  CHECK(metrics::compute_map_scale_max(map) == 50);
  std::fill_n(map.begin() + 10, 500, 2);
  CHECK(metrics::compute_map_scale_max(map) == 2);
  const Mesh colored = metrics::color_mesh_by_map(make_grid_square(1), std::vector<float>{0, 1, 2, 9}, 2);
  CHECK(colored.vertex_colors[1] == metrics::get_ramp_color(0.5));
}

TEST_CASE("an unknown metric is rejected with a suggestion") {
  check_contains(capture_error_message([] { metrics::find_metric("hausdorf"); }), "Did you mean 'hausdorff'");
}

}  // namespace
}  // namespace meshjury::test
