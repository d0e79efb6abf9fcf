#include "experiment/storage/sqlite.h"
#include "tests/helpers/checks.h"
#include "tests/src/runner/ui_driver.h"

namespace meshjury::test {
namespace {

std::string capture_run_error(const Study& study, const ProcessOptions& process_options,
                              const std::vector<std::string>& options = {}) {
  std::vector<std::string> command = study.make_run_command();
  command.insert(command.end(), options.begin(), options.end());
  const ProcessResult result = Process(command, process_options).wait_for_exit();
  CHECK(result.exit_status == 2);
  CHECK(result.stdout_text.empty());
  return result.stderr_text;
}

const std::string tetrahedron = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n";

}  // namespace

TEST_CASE("run reports before the first trial any error that would stop or invalidate the session") {
  const VirtualDisplay display;
  const ProcessOptions display_options = display.get_process_options();

  check_contains(capture_run_error(Study(), {.environment = {{"DISPLAY", ""}, {"WAYLAND_DISPLAY", ""}}}), "no display");
  check_contains(capture_run_error(Study(), display_options, {"--monitor", "HDMI-9"}),
                 "no monitor named 'HDMI-9'. Connected: 1 'screen' (1280x720)");
  check_contains(capture_run_error(Study(R"({"viewing": {"extent_px": 900}})"), display_options),
                 "views of 900 px do not fit a screen of 1280x720; the largest viewing.extent_px that does is 6");
  check_contains(capture_run_error(Study(R"({"session": {"instructions": "Look \udbff\udffd"}})"), display_options),
                 "U+10FFFD in the instructions");
  check_contains(
      capture_run_error(Study(R"({"viewing": {"screen": {"width_cm": 52, "width_px": 1920, "distance_cm": 60}}})"),
                        display_options),
      "1920 px wide");

  const Study unwritable;
  check_contains(
      capture_run_error(unwritable, display_options, {"--db", unwritable.get_protocol_path() / "votes.sqlite"}),
      "votes.sqlite");

  const Study broken(
      R"({"contents": [{"id": "t", "reference": "t.obj", "stimuli": [{"id": "bad", "file": "bad.obj"}]}]})");
  broken.get_directory().create_file("t.obj", tetrahedron);
  broken.get_directory().create_file("bad.obj", tetrahedron + "f 1 2 99\n");
  check_contains(capture_run_error(broken, display_options), "bad.obj:9");
  broken.get_directory().create_file("t.obj", "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nf 1 2 3\n");
  broken.get_directory().create_file("bad.obj", tetrahedron);
  check_contains(capture_run_error(broken, display_options), "stimulus 'bad' has no colours");
}

TEST_CASE("a study that is under way continues, with a warning, if a version lacks its reference's colours") {
  const Study study(R"({"timing": {"timeout_s": 0.1},
      "contents": [{"id": "t", "reference": "t.obj", "stimuli": [{"id": "bare", "file": "bare.obj"}]}]})");
  study.get_directory().create_file("t.obj", "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nf 1 2 3\n");
  study.get_directory().create_file("bare.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  // A model observer substitutes for the observers of an earlier release.
  REQUIRE(run_meshjury({"simulate", study.get_protocol_path(), "--observers", "1", "--db", study.get_database_path()})
              .exit_status == 0);
  experiment::Sqlite(study.get_database_path(), experiment::Sqlite::Access::write)
      .execute_statement("UPDATE study SET kind = 'people'");
  const VirtualDisplay display;
  const Process key_repeater({"xdotool", "key", "--delay", "100", "--repeat", "100000", "Return"},
                             display.get_process_options());
  const ProcessResult result = Process(study.make_run_command(), display.get_process_options()).wait_for_exit();
  CHECK(result.exit_status == 0);
  check_contains(result.stderr_text, "has no colours");
  CHECK(study.query_text("SELECT count(*) FROM trials WHERE observer = 'p01'") == "1");
}

TEST_CASE("a mesh that changes during a session is not shown") {
  const Study study(
      R"({"contents": [{"id": "t", "reference": "t.obj", "stimuli": [{"id": "copy", "file": "copy.obj"}]}]})");
  study.get_directory().create_file("t.obj", tetrahedron);
  study.get_directory().create_file("copy.obj", tetrahedron);
  const VirtualDisplay display;
  UiDriver observer(display, study.make_run_command(""));
  observer.type_keys("p");
  study.get_directory().create_file("copy.obj", tetrahedron + "f 1 2 3\n");
  const Process key_repeater({"xdotool", "key", "--delay", "100", "--repeat", "100000", "Return"},
                             display.get_process_options());
  const ProcessResult result = observer.get_program().wait_for_exit();
  CHECK(result.exit_status == 2);
  check_contains(result.stderr_text, "copy");
  CHECK(study.query_text("SELECT count(*) FROM trials") == "0");
}

TEST_CASE("a session does not continue on another monitor when its monitor is disconnected") {
  const Study study;
  const VirtualDisplay display;
  UiDriver observer(display, study.make_run_command(""));
  observer.type_keys("p");
  display.run_program({"xrandr", "--fb", "1280x720", "--output", "screen", "--off"});
  const ProcessResult result = observer.get_program().wait_for_exit();
  CHECK(result.exit_status == 1);
  check_contains(result.stderr_text, "the monitor 'screen' was disconnected");
}

}  // namespace meshjury::test
