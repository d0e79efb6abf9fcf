#include "core/json.h"
#include "core/resources.h"
#include "core/text.h"
#include "stimuli/viewing/camera.h"
#include "tests/helpers/checks.h"
#include "tests/stimuli/render/scenes.h"

using namespace meshjury;
using namespace meshjury::stimuli;
using namespace meshjury::test;

TEST_CASE("the viewing schema's defaults match the program's") {
  const Json schema = Json::parse(get_resource("protocols/viewing.schema.json"));
  Json defaults = Json::object();
  for (const auto& [key, property] : schema["properties"].items()) {
    if (property.contains("default")) defaults[key] = property["default"];
  }
  CHECK(defaults.size() > 10);
  CHECK(compute_max_pixel_difference(render_test_image(make_unit_sphere(6), defaults.dump()),
                                     render_test_image(make_unit_sphere(6), "{}")) == 0);
  CHECK(schema["properties"]["material"]["enum"] == Json(material_names));
  CHECK(schema["properties"]["up"]["enum"] == Json(up_axis_names));
  CHECK(schema["properties"]["texture_filter"]["enum"] == Json(texture_filter_names));
  CHECK(schema["properties"]["lighting"]["anyOf"][0]["enum"] == Json(lighting_names));
}

TEST_CASE("sizes in degrees come from the screen") {
  // At 57.29 cm, 10 degrees are 2 * 57.29 * tan(5) = 10.0245 cm, or 401 px at 40 px a centimetre.
  const std::string screen = R"("screen": {"width_cm": 48, "width_px": 1920, "distance_cm": 57.29}})";
  CHECK(parse_viewing_text(R"({"extent_deg": 10,)" + screen).extent_px == 401);
  const ViewingConditions viewing = parse_viewing_text(R"({"model_height_deg": 10,)" + screen);
  CHECK(viewing.model_size.value_or(ModelSize()).size_px == doctest::Approx(400.98).epsilon(1e-4));
  CHECK(viewing.screen.value_or(ScreenGeometry()).convert_to_degrees(400.98) == doctest::Approx(10).epsilon(1e-4));
}

TEST_CASE("settings that contradict each other are all reported") {
  std::vector<std::string> errors;
  parse_viewing(Json::parse(R"({"extent_px": 500, "extent_deg": 10, "model_width_deg": 5, "material": "diffuse",
      "specular": 0.5, "lighting": [{"from": [0, 0, 0]}], "interactive": true, "anisotropy": 4,
      "texture_filter": "nearest", "path": {"keyframes": [{"time_s": 2}, {"time_s": 1}]}})"),
                errors);
  for (const char* fragment : {"not both", "needs \"screen\"", "no highlight", "no direction", "must ascend",
                               "neither rotation nor interaction", "trilinear"}) {
    check_contains(join_strings(errors, "\n"), fragment);
  }
}

TEST_CASE("rotation follows the clock, and a speed change keeps the pose continuous") {
  const ViewingConditions fixed = parse_viewing_text(R"({"initial_view": {"yaw_deg": 10, "pitch_deg": 5}})");
  Camera unmoved(fixed);
  unmoved.apply_orbit(30, 30);
  unmoved.apply_zoom(2);
  unmoved.change_speed(1, 2);
  CHECK(unmoved.get_pose(2.5) == Pose{100, 5, 1});

  const ViewingConditions adjustable =
      parse_viewing_text(R"({"rotation": {"degrees_per_second": 20, "adjustable": true}})");
  Camera camera(adjustable);
  camera.change_speed(3, 2);
  CHECK(camera.get_pose(3).yaw_deg == 60);
  CHECK(camera.get_pose(4).yaw_deg == 100);
}

TEST_CASE("an interactive camera starts stationary, and its pitch is clamped at the poles") {
  const ViewingConditions viewing = parse_viewing_text(R"({"interactive": true, "initial_view": {"pitch_deg": 20}})");
  Camera camera(viewing);
  camera.apply_orbit(15, 500);
  camera.apply_orbit(0, -10);
  camera.apply_zoom(1000);
  CHECK(camera.get_pose(7) == Pose{15, 80, 8});
  CHECK(sample_motion_poses(viewing, 12).size() == 1);
}

TEST_CASE("a path is linear between keyframes, and then holds or repeats") {
  const std::string keyframes = R"({"path": {"keyframes": [{"time_s": 0}, {"time_s": 2, "yaw_deg": 90, "zoom": 2},
      {"time_s": 4, "pitch_deg": 40}])";
  const ViewingConditions once = parse_viewing_text(keyframes + "}}");
  CHECK(Camera(once).get_pose(1) == Pose{45, 0, 1.5});
  CHECK(Camera(once).get_pose(3) == Pose{90, 20, 2});
  CHECK(Camera(once).get_pose(9) == Pose{90, 40, 2});
  const ViewingConditions repeated = parse_viewing_text(keyframes + R"(, "repeat": true}})");
  CHECK(Camera(repeated).get_pose(9) == Pose{45, 0, 1.5});
}
