#include <format>

#include "core/context.h"
#include "core/text.h"
#include "stimuli/io/common/bytes.h"
#include "stimuli/io/image/image_file.h"
#include "tests/helpers/json_checks.h"
#include "tests/helpers/process.h"
#include "tests/stimuli/test_meshes.h"

namespace meshjury::test {

TEST_CASE("inspect gives the known counts, size and flags of third-party files" *
          doctest::skip(!has_reference_data())) {
  int file_count = 0;
  for (const fs::path& directory :
       {get_reference_data_path("meshes/formats"), get_reference_data_path("meshes/models")}) {
    for (const std::string& line : split_string(read_file(directory / "expected.csv", 1 << 20), '\n')) {
      const std::vector<std::string> cells = split_string(line, ',');
      if (cells.size() < 7 || cells[0] == "file") continue;
      CAPTURE(cells[0]);
      const Json summary = run_meshjury_json({"inspect", (directory / cells[0]).string()});
      CHECK(summary["vertices"].dump() == cells[1]);
      CHECK(summary["triangles"].dump() == cells[2]);
      CHECK(summary["bbox_diagonal"].get<double>() / *parse_number(cells[3]) == doctest::Approx(1).epsilon(1e-6));
      // The list overlooks that each face of comments.off ends in a colour, as that file's own comment says.
      CHECK(summary["has_colors"] == (cells[4] == "1" || cells[0] == "off/comments.off"));
      CHECK(summary["has_texture"] == (cells[5] == "1"));
      CHECK(summary["has_uv"] == (cells[6] == "1"));
      CHECK(summary["texture_problems"].empty());
      ++file_count;
    }
  }
  CHECK(file_count == 41);
}

TEST_CASE("mesh files that declare excessive counts are rejected within 1 GB of memory") {
  const TemporaryDirectory directory;
  const auto make_ply = [](std::string_view count) {
    return std::format(
        "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float "
        "z\nend_header\n",
        count);
  };
  const auto make_gltf = [](std::string_view count) {
    return R"({"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],"meshes":[{"primitives":[{"attributes":)"
           R"({"POSITION":0}}]}],"accessors":[{"componentType":5126,"type":"VEC3","count":)" +
           std::string(count) + "}]}";
  };
  std::string stl(80, '\0');
  stimuli::append_bytes<std::uint32_t>(stl, 2'000'000'000);
  directory.create_file("huge.png",
                        stimuli::encode_png({1, 1, {0, 0, 0, 0}}).replace(16, 8, std::string("\0\1\0\0\0\1\0\0", 8)));
  directory.create_file("huge.mtl", "newmtl a\nmap_Kd huge.png\n");
  const std::vector<std::array<std::string, 3>> cases{
      {"a.ply", make_ply("2000000000"), "the limit is 150000000"},
      {"b.ply", make_ply("149000000"), "ends too soon"},
      {"a.off", "OFF\n2000000000 1 0\n", "the limit is 150000000"},
      {"b.off", "OFF\n149000000 1 0\n", "too short"},
      {"a.stl", stl, "the limit is 50000000"},
      {"a.gltf", make_gltf("2000000000"), "over the limit"},
      {"b.gltf", make_gltf("149000001"), "no data"},
      {"c.gltf", std::string(100'000, '[') + std::string(100'000, ']'), "nested deeper than the limit of 100"},
      {"a.obj", "v 0 0 0\nf 1 1 2000000000\n", "uses vertex 2000000000"},
      {"b.obj", "mtllib huge.mtl\nv 0 0 0\nusemtl a\nf 1 1 1\n", "huge.png: "}};
  for (const auto& [name, bytes, cause] : cases) {
    const ProcessResult outcome =
        run_meshjury({"inspect", directory.create_file(name, bytes)}, {.max_memory_bytes = 1'000'000'000});
    CHECK(outcome.exit_status == 2);
    check_contains(outcome.stderr_text, cause);
  }
}

TEST_CASE("distort chains steps, and never overwrites its input or leaves a partial file") {
  const TemporaryDirectory directory;
  const std::string input = (directory / "côte à côte.obj").string();
  const std::string output = (directory / "out/b.ply").string();
  stimuli::write_mesh(input, make_wavy_grid(21), Context());
  const std::vector<std::string> command{
      "distort", input, "--apply", "simplify:keep=0.5", "--apply", "noise:amplitude=0.01,region=rough", "-o", output};
  CHECK(run_meshjury_json(command)["triangles"].get<double>() == doctest::Approx(400).epsilon(0.01));
  const std::string written = directory.read_contents("out/b.ply");
  CHECK(run_meshjury({"distort", input, "-o", output}, {.max_file_bytes = 2000}).exit_status == 1);
  CHECK(directory.read_contents("out/b.ply") == written);
  CHECK(std::distance(fs::directory_iterator(directory / "out"), {}) == 1);
  const ProcessResult overwrite_input = run_meshjury({"distort", input, "--apply", "quantize:bits=3", "-o", input});
  CHECK(overwrite_input.exit_status == 2);
  check_contains(overwrite_input.stderr_text, "is an input");
}

}  // namespace meshjury::test
