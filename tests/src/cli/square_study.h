#pragma once

#include <format>
#include <string>

#include "core/json.h"
#include "stimuli/io/image/image_file.h"
#include "tests/helpers/checks.h"
#include "tests/helpers/process.h"

namespace meshjury::test {

/// Returns the OBJ text of a square with `half_side`, centred at the origin and facing +z.
inline std::string make_square_obj(double half_side) {
  return std::format("v -{0} -{0} 0\nv {0} -{0} 0\nv {0} {0} 0\nv -{0} {0} 0\nf 1 2 3 4\n", half_side);
}

/// A directory with study.json, in which a square has a half-size version. `changes` is a JSON merge patch.
class SquareStudy : public TemporaryDirectory {
 public:
  explicit SquareStudy(const std::string& changes = "{}") {
    Json protocol = Json::parse(R"({"version": 1, "method": "dsis",
        "contents": [{"id": "square", "reference": "square.obj", "stimuli": [{"id": "half", "file": "half.obj"}]}],
        "viewing": {"extent_px": 120, "model_height_px": 80, "field_of_view_deg": 0},
        "timing": {"show_s": 2, "grey_s": 1}, "session": {"dummy_trials": 0, "separate_contents": false}})");
    protocol.merge_patch(Json::parse(changes));
    create_file("study.json", protocol.dump());
    create_file("square.obj", make_square_obj(1));
    create_file("half.obj", make_square_obj(0.5));
  }

  [[nodiscard]] ProcessResult run_command(const std::vector<std::string>& arguments) const {
    return run_meshjury(arguments, {.working_directory = get_path(), .environment = {{"DISPLAY", ""}}});
  }

  ProcessResult run_expecting_success(
      const std::vector<std::string>& arguments) const {  // NOLINT(modernize-use-nodiscard)
    ProcessResult outcome = run_command(arguments);
    REQUIRE_MESSAGE(outcome.exit_status == 0, outcome.stderr_text);
    return outcome;
  }

  void check_input_error(const std::vector<std::string>& arguments, const std::string& cause) const {
    const ProcessResult outcome = run_command(arguments);
    CHECK(outcome.exit_status == 2);
    check_contains(outcome.stderr_text, cause);
  }

  [[nodiscard]] stimuli::Image load_image(const std::string& name) const {
    return stimuli::read_image(get_path() / name);
  }
};

/// Returns the number of pixels in the middle row that differ from the grey background.
inline int measure_model_width(const stimuli::Image& image) {
  int width = 0;
  for (int x = 0; x < image.width; ++x) {
    width += image.rgba[std::size_t{4} * (image.height / 2 * image.width + x)] != 128 ? 1 : 0;
  }
  return width;
}

}  // namespace meshjury::test
