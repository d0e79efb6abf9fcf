#include <numbers>
#include <numeric>
#include <set>

#include "core/context.h"
#include "core/random.h"
#include "stimuli/generation/encodings/deformation.h"
#include "stimuli/generation/encodings/mesh_set.h"
#include "stimuli/representations/linear_model.h"
#include "tests/stimuli/test_meshes.h"

namespace meshjury::test {
using namespace stimuli;
namespace {

// Uses Rodrigues' formula, which is independent of the quaternion code under test.
Mat3 make_axis_rotation(const Vec3& direction, double angle) {
  const Vec3 k = glm::normalize(direction);
  const Mat3 cross(0, k.z, -k.y, -k.z, 0, k.x, k.y, -k.x, 0);
  return Mat3(1) + std::sin(angle) * cross + (1 - std::cos(angle)) * cross * cross;
}

std::vector<Vec3> centre_and_transform(const Mat3& map, std::vector<Vec3> positions) {
  const Vec3 centroid = compute_centroid(positions);
  for (Vec3& position : positions) position = map * (position - centroid);
  return positions;
}

std::vector<std::vector<Vec3>> make_random_shapes(std::size_t count, int mode_count) {
  Random random(8);
  std::vector<std::vector<Vec3>> shapes(count, make_wavy_grid(12).positions);
  for (std::vector<Vec3>& shape : shapes) {
    for (int mode = 1; mode <= mode_count; ++mode) {
      const double weight = 0.01 * random.draw_normal();
      for (Vec3& p : shape) p.z += weight * std::sin(mode * p.x + 2 * p.y);
    }
    RigidPose{make_axis_rotation({1, random.draw_normal(), 2}, random.draw_uniform(0, 6)),
              {100, random.draw_normal(), 0}}
        .restore_positions(shape);
  }
  return shapes;
}

std::vector<double> copy_feature_row(const FeatureRows& rows, std::size_t row) {
  return {rows[row].begin(), rows[row].end()};
}

}  // namespace

TEST_CASE("the polar decomposition finds the rotation, also of flat and mirrored matrices") {
  Random random(5);
  for (int iteration = 0; iteration < 300; ++iteration) {
    const Mat3 rotation = make_axis_rotation({random.draw_normal(), random.draw_normal(), random.draw_normal()},
                                             random.draw_uniform(0, 7));
    const Mat3 axes = make_axis_rotation({random.draw_normal(), 1, random.draw_normal()}, random.draw_uniform(0, 7));
    const double min_stretch = std::array{0.4, 1e-4, 0.0, -0.3}[iteration % 4];
    const Mat3 stretch =
        axes * Mat3(random.draw_uniform(1, 9), 0, 0, 0, 0.5, 0, 0, 0, min_stretch) * glm::transpose(axes);
    const Mat3 actual =
        convert_to_rotation_matrix(convert_to_rotation_vector(compute_nearest_rotation(rotation * stretch)));
    CHECK(compute_max_displacement(std::array{actual[0], actual[1], actual[2]},
                                   std::array{rotation[0], rotation[1], rotation[2]}) < 1e-9);
  }
  CHECK(compute_nearest_rotation(Mat3(0)) == Mat3(1));
}

TEST_CASE("a rotation with uniform scaling gives the defined features and round-trips exactly") {
  Mesh multi_component_mesh = make_wavy_grid(6);
  multi_component_mesh.positions.insert(multi_component_mesh.positions.end(),
                                        {{3, 0, 0}, {4, 0, 0}, {3, 1, 0}, {4, 0, 0}, {3, 1, 0}, {4, 1, 1}, {9, 9, 9}});
  multi_component_mesh.triangles.insert(multi_component_mesh.triangles.end(),
                                        {{36, 37, 38}, {39, 41, 40}, {1, 1, 2}});  // a seam, a needle, a lone vertex
  const Vec3 axis = glm::normalize(Vec3(1, -2, 3));
  for (const Mesh& mean : {make_wavy_grid(10), make_flat_grid(10), multi_component_mesh}) {
    const DeformationCodec codec(mean);
    for (const double angle : {0.0, 0.3, 3.0, std::numbers::pi, 4.0}) {
      const std::vector<Vec3> shape = centre_and_transform(1.7 * make_axis_rotation(axis, angle), mean.positions);
      const std::vector<double> features = codec.encode_positions(shape);
      CHECK(compute_max_displacement(codec.decode_features(features), shape) < 1e-11);
      const std::array<double, 9> expected{angle * axis.x, angle * axis.y, angle * axis.z, 0.7, 0, 0, 0.7, 0, 0.7};
      for (std::size_t i = angle < 3.1 ? 0 : 3; i < 9; ++i)
        CHECK(features[9 * 14 + i] == doctest::Approx(expected[i]).epsilon(1e-10));
    }
  }
}

TEST_CASE("a sheet rolled beyond 360 degrees, mirrored or collapsed stays finite") {
  const Mesh flat = make_flat_grid(60);
  const DeformationCodec codec(flat);
  std::vector<Vec3> rolled = flat.positions;
  for (Vec3& p : rolled) p = {std::sin(8 * p.x) / 8, p.y, -std::cos(8 * p.x) / 8};
  CHECK(compute_max_displacement(codec.decode_features(codec.encode_positions(rolled)),
                                 centre_and_transform(Mat3(1), rolled)) < 0.003);
  for (const Mat3& map : {Mat3(-1), Mat3(0), Mat3(1, 0, 0, 0, 0, 0, 0, 0, 0)}) {
    const std::vector<Vec3> shape = centre_and_transform(map, flat.positions);
    CHECK(compute_max_displacement(codec.decode_features(codec.encode_positions(shape)), shape) < 1e-9);
  }
  const Mesh line{.positions = {{-1, 0, 0}, {0, 0, 0}, {1, 0, 0}}, .triangles = {{0, 1, 2}}};
  const DeformationCodec line_codec(line);
  CHECK(compute_max_displacement(line_codec.decode_features(line_codec.encode_positions(line.positions)),
                                 line.positions) < 1e-9);
}

TEST_CASE("every representation restores the poses of translated and rotated meshes") {
  const std::vector<std::vector<Vec3>> shapes = make_random_shapes(8, 3);
  for (const std::string& name : get_representation_names()) {
    CAPTURE(name);
    FeatureRows rows;
    const FeatureSpace space = FeatureSpace::fit_to_shapes(parse_representation(name), make_wavy_grid(12).triangles,
                                                           shapes, 8, rows, Context());
    CHECK(glm::length(compute_centroid(space.get_mean_mesh().positions)) < 1e-12);
    CHECK(space.encode_shapes(shapes).values == rows.values);
    for (std::size_t i = 0; i < 8; ++i) {
      CHECK(compute_max_displacement(space.decode_features(copy_feature_row(rows, i), rows.poses[i]), shapes[i]) <
            (name.starts_with("dr") ? 2e-3 : 1e-6));
    }
    std::vector<double> column;
    double squares = 0;
    for (std::size_t i = 0; i < 8; ++i) squares += std::pow(column.emplace_back(rows[i][200]), 2);
    if (name == "euclidean-std") CHECK(squares == doctest::Approx(8));
    if (name == "dr-norm") CHECK(std::ranges::min(column) == doctest::Approx(-1));
    if (name == "dr-norm") CHECK(std::ranges::max(column) == doctest::Approx(1));

    std::set<double> levels;
    for (std::size_t i = 0; i < 8; ++i) {
      std::vector<double> features = copy_feature_row(rows, i);
      space.quantize_features(features, 3);
      levels.insert(features.begin(), features.end());
    }
    CHECK(levels.size() == 8);
  }
}

TEST_CASE("features that never vary stay finite, and give a model of no components") {
  const std::vector<std::vector<Vec3>> shapes = make_random_shapes(4, 0);
  for (const std::string& name : get_representation_names()) {
    CAPTURE(name);
    FeatureRows rows;
    const FeatureSpace space = FeatureSpace::fit_to_shapes(parse_representation(name), make_wavy_grid(12).triangles,
                                                           shapes, 3, rows, Context());
    const LinearModel model(rows, 3, 10);
    CHECK(model.get_component_count() == 0);
    std::vector<double> features = model.reconstruct_rows(rows, 3, 4, 0)[0];
    space.quantize_features(features, 24);
    CHECK(compute_max_displacement(space.decode_features(features, rows.poses[3]), shapes[3]) < 1e-6);
  }
}

TEST_CASE("the linear model finds the principal directions, largest variance first") {
  constexpr std::size_t length = 1500;
  FeatureRows rows{length, std::vector<float>(5 * length, 1), std::vector<RigidPose>(5)};
  const std::array<std::array<float, 3>, 5> offsets{{{3, 0, 0}, {-3, 0, 0}, {0, 1, 0}, {0, -1, 0}, {5, 6, 7}}};
  for (std::size_t i = 0; i < 15; ++i) rows[i / 3][i % 3 * 700] += offsets[i / 3][i % 3];
  const LinearModel model(rows, 4, 100);
  REQUIRE(model.get_component_count() == 2);
  CHECK(model.compute_explained_variance(1) == doctest::Approx(0.9));
  for (const std::size_t count : {1, 2}) {
    const std::vector<double> unseen = model.reconstruct_rows(rows, 2, 5, count)[2];
    CHECK(unseen[0] == doctest::Approx(6));
    CHECK(unseen[700] == doctest::Approx(count == 1 ? 1 : 7));
    CHECK(unseen[1400] == doctest::Approx(1));
  }
}

TEST_CASE("row products are correct for sizes that are not multiples of the tile size") {
  Matrix a{53, 7};
  Matrix b{50, 7};
  for (Matrix* matrix : {&a, &b}) std::iota(matrix->values.begin(), matrix->values.end(), -100.0);
  for (const Matrix* other : {&a, &b}) {
    Matrix sum{a.row_count, other->row_count};
    add_row_products(a, *other, sum);
    for (std::size_t i = 0; i < a.row_count; ++i) {
      for (std::size_t j = 0; j < (other == &a ? i + 1 : b.row_count); ++j)
        REQUIRE(sum[i][j] == std::inner_product(a[i], a[i] + a.column_count, (*other)[j], 0.0));
    }
  }
}

TEST_CASE("the split is 85:5:10 and follows its seed") {
  CHECK(DatasetSplit(100, 1).training_count == 85);
  CHECK(DatasetSplit(100, 1).validation_count == 5);
  CHECK(DatasetSplit(150, 1).training_count == 128);
  CHECK(DatasetSplit(3, 1).training_count == 2);
  CHECK(DatasetSplit(100, 1).order == DatasetSplit(100, 1).order);
  CHECK(DatasetSplit(100, 1).order != DatasetSplit(100, 2).order);
}

TEST_CASE("a different connectivity is rejected, but a quad that is concave in one mesh is accepted") {
  const Mesh square = read_mesh_from_bytes("a.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4");
  const Mesh dart = read_mesh_from_bytes("b.obj", "v 0 0 0\nv 0.3 0.6 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4");
  REQUIRE(square.triangles != dart.triangles);
  require_same_connectivity(dart, "b", square, "a");
  Mesh renumbered = make_wavy_grid(5);
  std::swap(renumbered.triangles[3], renumbered.triangles[9]);
  check_contains(capture_error_message([&] { require_same_connectivity(renumbered, "b", make_wavy_grid(5), "a"); }),
                 "b: its triangle 3");
  check_contains(capture_error_message([&] { require_same_connectivity(square, "b", make_wavy_grid(5), "a"); }),
                 "b: has 4 vertices");
}

}  // namespace meshjury::test
