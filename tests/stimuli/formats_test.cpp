// Each format's features, on files whose content is known by construction.

#include <cstdlib>
#include <format>
#include <numbers>
#include <numeric>
#include <sstream>

#include "core/context.h"
#include "core/random.h"
#include "stimuli/io/common/text_cursor.h"
#include "stimuli/io/npy.h"
#include "stimuli/io/off.h"
#include "stimuli/io/stl.h"
#include "tests/stimuli/test_meshes.h"

namespace meshjury::test {
using namespace stimuli;

TEST_CASE("every format yields the same mesh") {
  const std::vector<Vec3> positions{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0.5, 0.5, 1}};
  const std::vector<Triangle> triangles{{0, 1, 2}, {0, 2, 3}, {0, 1, 4}};
  for (const char* name : {"ply/text.ply", "ply/little.ply", "ply/big.ply", "off/plain.off", "off/everything.off",
                           "gltf/plain.glb", "gltf/wide_indices.gltf"}) {
    CAPTURE(name);
    const Mesh mesh = read_mesh(get_seed_path(name), Context());
    CHECK(mesh.positions == positions);
    CHECK(mesh.triangles == triangles);
  }
  for (const char* name : {"stl/text.stl", "stl/binary.stl"}) {
    const Mesh mesh = read_mesh(get_seed_path(name), Context());
    REQUIRE(mesh.positions.size() == 9);
    for (std::size_t i = 0; i < 9; ++i) CHECK(mesh.positions[i] == positions[triangles[i / 3][i % 3]]);
  }
  CHECK(read_mesh(get_seed_path("ply/strips.ply"), Context()).triangles ==
        std::vector<Triangle>{{0, 1, 3}, {1, 2, 3}, {0, 1, 4}});
}

TEST_CASE("colours and texture coordinates of PLY and OFF") {
  const Mesh text = read_mesh(get_seed_path("ply/text.ply"), Context());
  CHECK(text.vertex_colors[4] == Color(255, 128, 0) / 255.0F);
  CHECK(text.corner_uvs[5] == glm::vec2(0, 1));
  CHECK(text.materials[text.triangle_materials[0]].texture_name == "paint.png");
  CHECK(text.materials[text.triangle_materials[2]].texture_name.empty());
  CHECK(read_mesh(get_seed_path("ply/big.ply"), Context()).triangle_colors ==
        std::vector<Color>{{1, 0, 0}, {1, 0, 0}, {0, 1, 0}});
  CHECK(read_mesh(get_seed_path("off/plain.off"), Context()).triangle_colors ==
        std::vector<Color>{{1, 1, 1}, {1, 1, 1}, {1, 0, 0}});
  const Mesh off = read_mesh(get_seed_path("off/everything.off"), Context());
  CHECK(off.vertex_colors[0] == Color(1, 0.5, 0));
  CHECK(off.corner_uvs[0] == glm::vec2(0.25, 0.75));
  CHECK(off.triangle_colors.empty());
}

TEST_CASE("non-standard files from real exporters and scripts are read") {
  const std::string header =
      "element vertex 3\nproperty uchar x\nproperty uchar y\nproperty uchar z\nelement face 1\n"
      "property list uchar uchar vertex_indices\nend_header\n";
  const std::vector<Vec3> corners{{10, 1, 1}, {2, 1, 1}, {1, 2, 1}};
  const std::string starts_with_a_line_end("\n\1\1\2\1\1\1\2\1\3\0\1\2", 13);
  CHECK(read_mesh_from_bytes("a.ply", "ply\nformat binary_little_endian 1.0\n" + header + starts_with_a_line_end)
            .positions == corners);
  CHECK(
      read_mesh_from_bytes("a.PLY", "ply\nformat ascii 1.0\n" + header + "10 1 1\n2 1 1\n1 2 1\n3.000 0.000 1.0e+00 2")
          .positions == corners);
  CHECK(read_mesh_from_bytes("a.off", "OFF3 1 0\n10 1 1\n2 1 1\n1 2 1\n3 0 1 2").positions == corners);
  CHECK(read_mesh_from_bytes("a.obj", "f 1 2 3\rv 10 1 1\rv 2 1 1\rv 1 2 1").positions == corners);
  CHECK(read_mesh(get_seed_path("obj/windows.obj"), Context()).corner_normals[0] == glm::vec3(0, 0, 1));
}

TEST_CASE("numbers of every length are read as the C library reads them") {
  Random random(5);
  const auto draw_digits = [&](std::size_t count) {
    std::string text;
    while (text.size() < count) text += static_cast<char>('0' + random.draw_index(10));
    return text;
  };
  const std::string padding(60, ' ');
  for (int iteration = 0; iteration < 20'000; ++iteration) {
    std::string word =
        (iteration % 2 == 0 ? "-" : "") + draw_digits(1 + random.draw_index(iteration % 3 == 0 ? 17 : 2));
    REQUIRE(TextCursor(word + padding).read_integer() == std::strtoll(word.c_str(), nullptr, 10));
    if (iteration % 7 != 0) word += '.' + draw_digits(random.draw_index(19));
    if (iteration % 5 < 3)
      word += std::format("{}{:02}", std::array{"e-", "E+", "e"}[iteration % 5], random.draw_index(30));
    CAPTURE(word);
    REQUIRE(TextCursor(word + padding).read_any_number() == std::strtod(word.c_str(), nullptr));
  }
  for (const char* word : {"1.5x", "1e+", "1.2.3", "-", "12345678:", "1,5"})
    CHECK_THROWS_AS(TextCursor(word + padding).read_any_number(), TextParseError);
}

TEST_CASE("OFF faces on the fast and general paths can be mixed, and a later error reports its line") {
  std::string faces;
  std::vector<Triangle> expected;
  for (int iteration = 0; iteration < 20; ++iteration) {
    faces += "3 0 1 2\n3 1 2 3\r\n3  2 3 0 \n3 3 0 1 # note\n";
    expected.insert(expected.end(), {{0, 1, 2}, {1, 2, 3}, {2, 3, 0}, {3, 0, 1}});
  }
  const std::string points = "0 0 0\n1 0 0\n0 1 0\n0 0 1\n";
  CHECK(parse_off("OFF\n4 80 0\n" + points + faces, "a.off").triangles == expected);
  CHECK_THROWS_WITH(parse_off("OFF\n4 161 0\n" + points + faces + "3 0 1 4\n" + faces, "a.off"),
                    "a.off:87: a face uses vertex 4, but the file has 4, counted from 0");
}

TEST_CASE("a large text STL is read across blocks, and a late error reports its line") {
  std::string text = "solid\n";
  constexpr int facet_count = 5000;
  for (int i = 0; i < facet_count; ++i) {
    text += std::format(
        "facet normal 0 0 1\nOUTER LOOP\nvertex {} 0 0\nvertex 0 1 0\nvertex 0 0 1\nendloop\nendfacet\n", i);
  }
  std::istringstream valid_stream(text + "endsolid\n");
  const Mesh mesh = parse_stl(valid_stream, "a.stl");
  REQUIRE(mesh.triangles.size() == facet_count);
  for (int i = 0; i < facet_count; ++i) REQUIRE(mesh.positions[mesh.triangles[i][0]] == Vec3(i, 0, 0));
  std::istringstream invalid_stream(text + "facets\n");
  CHECK_THROWS_WITH(parse_stl(invalid_stream, "a.stl"), "a.stl:35002: 'facets' is not 'facet' or 'endsolid'");
}

TEST_CASE("a large OBJ with negative indices is assembled correctly from its blocks") {
  std::string text;
  for (int i = 0; i < 20'000; ++i)
    text += std::format("v {0} 0 0\r\nv {0} 1 0\r\nv {0} 0 \\\r\n1\r\nf -3 -2 -1\r\n", i);
  const Mesh mesh = read_mesh_from_bytes("long.obj", text);
  REQUIRE(mesh.triangles.size() == 20'000);
  std::uint32_t correct_count = 0;
  while (correct_count < 20'000 &&
         mesh.triangles[correct_count] == Triangle{3 * correct_count, 3 * correct_count + 1, 3 * correct_count + 2} &&
         mesh.positions[3 * correct_count + 2] == Vec3(correct_count, 0, 1))
    ++correct_count;
  CHECK(correct_count == 20'000);
  check_contains(capture_mesh_error("long.obj", text + "v 1 2 x"), "long.obj:100001: 'x' is not a number");
}

TEST_CASE("random concave polygons are triangulated exactly, with no flipped triangle") {
  Random random(4);
  for (int iteration = 0; iteration < 100; ++iteration) {
    const std::size_t corners = 4 + random.draw_index(20);
    std::vector<glm::dvec2> outline;
    std::string text;
    std::string face = "f";
    for (std::size_t i = 0; i < corners; ++i) {
      const double angle =
          2 * std::numbers::pi * (static_cast<double>(i) + random.draw_uniform(0, 0.9)) / static_cast<double>(corners);
      outline.push_back(random.draw_uniform(0.1, 1) * glm::dvec2(std::cos(angle), std::sin(angle)));
      text += std::format("v 7 {0} {1}\nvt {0} {1}\n", outline[i].x, outline[i].y);
      face += std::format(" {0}/{0}", i + 1);
    }
    double shoelace = 0;
    for (std::size_t i = 0; i < corners; ++i) {
      shoelace += outline[i].x * outline[(i + 1) % corners].y - outline[i].y * outline[(i + 1) % corners].x;
    }
    const Mesh mesh = read_mesh_from_bytes("star.obj", text + face);
    REQUIRE(mesh.triangles.size() == corners - 2);
    double total_area = 0;
    for (std::size_t t = 0; t < corners - 2; ++t) {
      total_area += std::abs(compute_area_normal(mesh, mesh.triangles[t]).x);
      CHECK(mesh.corner_uvs[3 * t + 1] == glm::vec2(outline[mesh.triangles[t][1]]));
    }
    CHECK(total_area == doctest::Approx(shoelace));
  }
}

TEST_CASE("glTF nodes, instances, mirrors, strips, morph targets and materials") {
  const Mesh mesh = read_mesh(get_seed_path("gltf/everything.gltf"), Context());
  // The first instance is doubled, turned by 90 degrees and moved; its last vertex is lifted by half a morph target.
  const std::vector<Vec3> expected{{10, 0, 0}, {10, 2, 0}, {8, 0, 0}, {8, 2, 2},
                                   {0, 0, 5},  {-1, 0, 5}, {0, 1, 5}, {-1, 1, 5}};
  CHECK(compute_max_displacement(mesh.positions, expected) < 1e-12);
  CHECK(count_stored_vertices(get_seed_path("gltf/everything.gltf"), mesh) == 4);
  REQUIRE(mesh.triangles.size() == 4);
  for (const Triangle& triangle : mesh.triangles) CHECK(compute_area_normal(mesh, triangle).z > 0);
  CHECK(mesh.corner_uvs[1] == glm::vec2(2.5, 1));
  CHECK(mesh.vertex_colors[0].g == doctest::Approx(128 / 255.0).epsilon(1e-3));  // 55 of 255 in linear light
  CHECK(mesh.materials[0].color.g == doctest::Approx(0.7354).epsilon(1e-4));
  CHECK(mesh.materials[0].texture->rgba == std::vector<std::uint8_t>{255, 128, 0, 255});
  CHECK(mesh.materials[0].wrap == std::array{Wrap::clamp, Wrap::mirror});
}

TEST_CASE("written meshes round-trip, with colours and textures") {
  const TemporaryDirectory directory;
  Mesh mesh = read_mesh(get_seed_path("gltf/everything.gltf"), Context());
  mesh.materials[0].wrap.fill(Wrap::clamp);
  mesh.positions[0] = {0.1, 1.0 / 3, 1e-20};
  for (const char* name : {"tête à tête.obj", "tête à tête.ply"}) {
    write_mesh(directory / name, mesh, Context());
    const Mesh copy = read_mesh(directory / name, Context());
    CHECK(copy.positions == mesh.positions);
    CHECK(copy.triangles == mesh.triangles);
    CHECK(copy.vertex_colors == mesh.vertex_colors);
    CHECK(copy.corner_uvs == mesh.corner_uvs);
    CHECK(copy.corner_normals == mesh.corner_normals);
    CHECK(copy.materials[0].color == mesh.materials[0].color);
    CHECK(copy.materials[0].wrap == mesh.materials[0].wrap);
    CHECK(copy.materials[0].texture->rgba == mesh.materials[0].texture->rgba);
    CHECK(copy.sidecar_files == find_sidecar_files(directory / name));
  }
}

TEST_CASE("NumPy's arrays are read, and encode_npy produces the same bytes as NumPy") {
  std::vector<double> expected(24);
  std::iota(expected.begin(), expected.end(), -4);
  for (const fs::directory_entry& entry : fs::directory_iterator(get_seed_path("npy"))) {
    CAPTURE(entry.path());
    const NpyArray array = read_npy(entry.path());
    CHECK(format_shape(array.get_shape()) == "(2, 4, 3)");
    CHECK(array.read_values(0, 24) == expected);
  }
  CHECK(encode_npy({2, 4, 3}, std::vector<float>(expected.begin(), expected.end())) ==
        read_file(get_seed_path("npy/float32.npy"), 1000));
}

}  // namespace meshjury::test
