#include "tests/helpers/test_paths.h"
#include "tests/src/cli/square_study.h"

using namespace meshjury;
using namespace meshjury::test;

TEST_CASE("render draws a half-size stimulus half-size, and names it in a warning") {
  const SquareStudy study;
  CHECK(study.run_expecting_success({"render", "study.json", "--stimulus", "square", "-o", "square.png"})
            .stderr_text.empty());
  check_contains(
      study.run_expecting_success({"render", "study.json", "--stimulus", "half", "-o", "half.png"}).stderr_text,
      "'half' is rescaled to 0.5 times");
  CHECK(study.load_image("square.png").width == 120);
  CHECK(study.load_image("square.png").height == 120);
  CHECK(measure_model_width(study.load_image("square.png")) == 80);
  CHECK(measure_model_width(study.load_image("half.png")) == 40);
}

TEST_CASE("render follows the motion's clock, for a still and for a sequence") {
  const SquareStudy study(R"({"viewing": {"rotation": {"degrees_per_second": 60}}})");
  study.run_expecting_success({"render", "study.json", "--stimulus", "square", "--time", "1", "-o", "still.png"});
  CHECK(measure_model_width(study.load_image("still.png")) == 40);  // 80 px times the cosine of 60 degrees
  study.run_expecting_success({"render", "study.json", "--stimulus", "square", "--fps", "2", "-o", "frames"});
  CHECK(study.read_contents("frames/frame_00002.png") == study.read_contents("still.png"));
  CHECK(fs::exists(study / "frames/frame_00003.png"));
  CHECK(!fs::exists(study / "frames/frame_00004.png"));
  study.check_input_error({"render", "study.json", "--stimulus", "square", "--fps", "1", "-o", "frames"},
                          "longer sequence");
}

TEST_CASE("a viewing condition applies to the reference and its versions alike") {
  const SquareStudy study(R"({"viewing_conditions": [{"id": "grey", "viewing": {}},
      {"id": "dark", "viewing": {"background": [9, 9, 9]}}]})");
  for (const char* id : {"square@dark", "half@dark"}) {
    study.run_expecting_success({"render", "study.json", "--stimulus", id, "-o", "out.png"});
    CHECK(study.load_image("out.png").rgba[0] == 9);
  }
}

TEST_CASE("render does not overwrite a texture, and never draws a model whose texture is missing") {
  const SquareStudy study;
  const std::string texture = stimuli::encode_png({1, 1, {200, 10, 10, 255}});
  study.create_file("skin.png", texture);
  study.create_file("skin.mtl", "newmtl skin\nmap_Kd skin.png\n");
  study.create_file("half.obj", "mtllib skin.mtl\nusemtl skin\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
  study.check_input_error({"render", "study.json", "--stimulus", "square", "-o", "skin.png"}, "is an input");
  CHECK(study.read_contents("skin.png") == texture);
  study.check_input_error({"render", "study.json", "--stimulus", "square", "-o", "out.jpg"}, ".png");
  study.check_input_error({"render", "study.json", "--stimulus", "halv", "-o", "out.png"}, "Did you mean 'half'");
  fs::remove(study / "skin.png");
  study.check_input_error({"render", "study.json", "--stimulus", "half", "-o", "out.png"}, "skin.png");
  CHECK(!fs::exists(study / "out.png"));
}

TEST_CASE("textured and coloured models of other origins are drawn in colour" * doctest::skip(!has_reference_data())) {
  for (const char* model : {"spot/cow.obj", "spot_vertex_colours.ply", "marble_bust/marble_bust_01_1k.gltf"}) {
    CAPTURE(model);
    const Json contents = {{{"id", "m"},
                            {"reference", get_reference_data_path(fs::path("meshes/models") / model).string()},
                            {"stimuli", {{{"distort", {{"type", "noise"}, {"amplitude", 0.001}}}}}}}};
    const SquareStudy study(
        Json{{"contents", contents}, {"viewing", {{"model_height_px", nullptr}, {"color", {200, 200, 200}}}}}.dump());
    const std::string warnings =
        study.run_expecting_success({"render", "study.json", "--stimulus", "m-noise", "-o", "out.png"}).stderr_text;
    if (std::string_view(model).starts_with("marble_bust")) {
      check_contains(warnings, "normal map");
    } else {
      CHECK_MESSAGE(warnings.empty(), warnings);
    }
    const stimuli::Image image = study.load_image("out.png");
    int tinted_count = 0;
    for (std::size_t i = 0; i < image.rgba.size(); i += 4)
      tinted_count += image.rgba[i] > image.rgba[i + 2] + 5 ? 1 : 0;
    CHECK(tinted_count > 500);
  }
}
