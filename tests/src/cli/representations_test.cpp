#include <format>

#include "core/context.h"
#include "core/random.h"
#include "stimuli/io/npy.h"
#include "tests/helpers/json_checks.h"
#include "tests/helpers/process.h"
#include "tests/stimuli/test_meshes.h"

namespace meshjury::test {
namespace {

// Twenty coloured sheets in "têtes/" that differ in three wave amplitudes and in their positions.
struct WaveMeshSet {
  TemporaryDirectory directory;
  ProcessOptions process_options{.working_directory = directory.get_path()};

  WaveMeshSet() {
    Random random(6);
    for (int i = 0; i < 20; ++i) {
      stimuli::Mesh mesh = make_wavy_grid(14);
      const stimuli::Vec3 weights{random.draw_normal(), random.draw_normal(), random.draw_normal()};
      for (stimuli::Vec3& p : mesh.positions) {
        p.z += 0.02 * glm::dot(weights, {std::sin(6 * p.x), std::sin(7 * p.y), std::cos(9 * p.x * p.y)}) + i;
      }
      mesh.vertex_colors.assign(mesh.positions.size(), {static_cast<float>(i) / 32, 0, 1});
      stimuli::write_mesh(directory / std::format("têtes/sheet {}.ply", i), mesh, Context());
    }
  }

  [[nodiscard]] stimuli::Mesh read_member(const fs::path& name) const {
    return stimuli::read_mesh(directory / name, Context());
  }
  [[nodiscard]] double compute_max_distance(const fs::path& a, const fs::path& b) const {
    return compute_max_displacement(read_member(a).positions, read_member(b).positions);
  }

  void check_input_error(const std::vector<std::string>& arguments, std::string_view cause) const {
    const ProcessResult outcome = run_meshjury(arguments, process_options);
    CHECK(outcome.exit_status == 2);
    check_contains(outcome.stderr_text, cause);
  }
};

}  // namespace

TEST_CASE("encode and decode return all the faces" * doctest::skip(!has_reference_data())) {
  const TemporaryDirectory directory;
  const fs::path faces = get_reference_data_path("meshes/faces");
  for (const auto& [name, tolerance] : {std::pair{"euclidean", 1e-7}, {"euclidean-std", 1e-7}, {"dr-norm", 0.01}}) {
    CAPTURE(name);
    run_meshjury_json({"encode", faces.string(), (faces / "identity").string(), (faces / "expression").string(),
                       "--representation", name, "-o", directory.get_path().string()});
    CHECK(run_meshjury_json(
              {"decode", (directory / "features.npy").string(), "-o", (directory / "out").string()})["meshes"]
              .size() == 100);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(faces)) {
      if (!stimuli::is_mesh_file(entry.path())) continue;
      const stimuli::Mesh face = stimuli::read_mesh(entry.path(), Context());
      const stimuli::Mesh copy = stimuli::read_mesh(directory / "out" / entry.path().filename(), Context());
      CHECK(compute_max_displacement(face.positions, copy.positions) <
            tolerance * compute_bounding_box(face).get_diagonal());
    }
  }
}

TEST_CASE("a network's output for some rows is decoded with their names, positions and colours") {
  const WaveMeshSet set;
  CHECK(run_meshjury_json({"encode", "têtes", "--representation", "dr-norm", "-o", "f"},
                          set.process_options)["shape"] == Json({20, 196, 9}));
  run_meshjury_json({"encode", "têtes/sheet 12.ply", "têtes/sheet 3.ply", "--features", "f", "-o", "test"},
                    set.process_options);
  constexpr std::size_t length = 196 * 9;
  std::vector<double> rows = stimuli::read_npy(set.directory / "test/features.npy").read_values(0, 2 * length);
  CHECK(std::vector(rows.begin(), rows.begin() + length) ==
        stimuli::read_npy(set.directory / "f/features.npy").read_values(12 * length, length));

  set.directory.create_file("net.npy", stimuli::encode_npy({2, length}, rows));
  run_meshjury_json({"decode", "net.npy", "--features", "f", "--rows", "12,3", "--format", "obj", "-o", "out"},
                    set.process_options);
  CHECK(set.compute_max_distance("out/sheet 12.obj", "têtes/sheet 12.ply") < 0.005);
  CHECK(set.read_member("out/sheet 3.obj").vertex_colors[0].r == 3.0F / 32);
  check_contains(run_meshjury({"decode", "net.npy", "--features", "f", "-o", "new"}, set.process_options).stderr_text,
                 "--rows says which");
  CHECK(glm::length(compute_bounding_box(set.read_member("new/0001.ply")).get_centre()) < 0.1);

  set.check_input_error({"decode", "f/features.npy", "-o", "têtes"}, "is an input");
  set.check_input_error({"decode", "net.npy", "--features", "f", "--rows", "12,20", "-o", "bad"},
                        "not a row from 0 to 19");
  set.check_input_error({"decode", "net.npy", "-o", "bad"}, "has no features.json");
  set.directory.create_file("net.npy", stimuli::encode_npy({2, 9, 196}, rows));
  set.check_input_error({"decode", "net.npy", "--features", "f", "-o", "bad"}, "needs (meshes, 196, 9)");
  rows.back() = NAN;
  set.directory.create_file("net.npy", stimuli::encode_npy({2, 196, 9}, rows));
  set.check_input_error({"decode", "net.npy", "--features", "f", "-o", "bad"}, "row 1 is not finite");
  stimuli::write_mesh(set.directory / "other.ply", make_wavy_grid(5), Context());
  set.check_input_error({"encode", "têtes", "other.ply", "--representation", "dr", "-o", "bad"},
                        "other.ply: has 25 vertices");
  CHECK_FALSE(fs::exists(set.directory / "bad"));
}

TEST_CASE("quantising in a representation loses less with more bits") {
  const WaveMeshSet set;
  for (const std::string name : {"euclidean-std", "dr", "dr-norm"}) {
    run_meshjury_json({"encode", "têtes", "--representation", name, "-o", "f"}, set.process_options);
    const auto measure_error = [&](int bits) {
      run_meshjury_json({"distort", "têtes/sheet 7.ply", "--apply",
                         std::format("quantize:bits={},representation={},features=f", bits, name), "-o", "q.ply"},
                        set.process_options);
      return set.compute_max_distance("q.ply", "têtes/sheet 7.ply");
    };
    CHECK(measure_error(10) < std::min(0.005, measure_error(2) / 3));
  }
  set.check_input_error({"distort", "têtes/sheet 7.ply", "--apply",
                         "quantize:bits=4,representation=euclidean-std,features=f", "-o", "q.ply"},
                        "encode the meshes in that representation");
}

TEST_CASE("morph scores its reconstructions, caps its components and writes protocols that run") {
  const WaveMeshSet set;
  const Json one = run_meshjury_json(
      {"morph", "têtes", "--representation", "euclidean", "--components", "1", "-o", "one"}, set.process_options);
  CHECK(one["train"]["meshes"] == 17);
  const Json protocol = Json::parse(set.directory.read_contents("one/morph-test.json"));
  for (const std::string metric : {"l1", "l2", "dame", "fmpd"}) {
    double mean = 0;
    for (const Json& content : protocol["contents"]) {
      const auto resolve_path = [](const Json& file) { return "one/" + file.get<std::string>(); };
      const Json pairs = run_meshjury_json({"metrics", resolve_path(content["reference"]),
                                            resolve_path(content["stimuli"][0]["file"]), "--metric", metric},
                                           set.process_options)["pairs"];
      mean += pairs[0]["metrics"][metric].get<double>() / 2;
    }
    CHECK(one["test"][metric].get<double>() / mean == doctest::Approx(1));
  }

  const ProcessResult full = run_meshjury(
      {"morph", "têtes", "--representation", "euclidean-std,dr", "--components", "500", "-o", "full", "--json"},
      set.process_options);
  check_contains(full.stderr_text, "capped");
  for (const Json& model : Json(Json::parse(full.stdout_text)["models"])) {
    CHECK(model["components"] <= 16);
    CHECK(model["test"]["l1"].get<double>() < one["test"]["l1"].get<double>() / 5);
  }
  CHECK(run_meshjury_json({"plan", "full/morph.json", "--observer", "a"}, set.process_options)["trials"].size() >= 20);
  CHECK(run_meshjury({"simulate", "one/morph-test.json", "--observers", "2", "--db", "one/morph-test.sqlite"},
                     set.process_options)
            .exit_status == 0);
  set.check_input_error({"morph", "têtes", "--representation", "dr", "--components", "2", "-o", "one"},
                        "holds a study");
  set.check_input_error({"morph", "têtes/sheet 1.ply", "--representation", "dr", "--components", "2", "-o", "two"},
                        "from 3 to");
}

}  // namespace meshjury::test
