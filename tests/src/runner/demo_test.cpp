#include "experiment/storage/sqlite.h"
#include "tests/helpers/checks.h"
#include "tests/helpers/test_paths.h"
#include "tests/src/runner/ui_driver.h"

namespace meshjury::test {
namespace {

std::string query_database_value(const fs::path& database, const std::string& sql) {
  return format_cell(experiment::Sqlite(database, experiment::Sqlite::Access::read).query_value(sql));
}

}  // namespace

TEST_CASE("with no display, the demo says so and reports on a simulated panel alone") {
  const TemporaryDirectory directory;
  const ProcessResult result = run_meshjury({"demo"}, {.working_directory = directory.get_path()});
  REQUIRE_MESSAGE(result.exit_status == 0, result.stderr_text);
  check_contains(result.stderr_text, "no display");
  check_contains(result.stdout_text, "meshjury-demo/simulated-report/report.html\n");
  check_contains(directory.read_contents("meshjury-demo/simulated-report/report.html"), "imulated");
  CHECK(query_database_value(directory / "meshjury-demo/demo.simulated.sqlite", "SELECT count(*) FROM votes") == "216");
  CHECK_FALSE(fs::exists(directory / "meshjury-demo/demo.sqlite"));
}

TEST_CASE(
    "the demo stores a person's answers separately from the simulated ones, and loses none when it is run again") {
  // The demo keeps an existing protocol, so a shorter one can replace the built-in one.
  const Study shortened(R"({"method": "dscqs", "session": {"repetitions": 2}})");
  const TemporaryDirectory& directory = shortened.get_directory();
  fs::rename(shortened.get_protocol_path(), directory / "demo.json");
  const auto run_demo_session = [&](int screens_before, int mark, bool stops_early) {
    const VirtualDisplay display;
    UiDriver observer(display, {get_program_path(), "demo", directory.get_path()});
    for (int screen = 0; screen < screens_before; ++screen) observer.leave_screen();
    observer.set_mark(0, mark, "Left");
    observer.set_mark(1, mark, "Right");
    observer.confirm_answer();
    if (stops_early) observer.send_commands("key Escape");
    return observer.finish_session().stdout_text;
  };
  const std::string first = run_demo_session(1, 10, true);
  check_contains(first, "Your answers: " + (directory / "report/report.html").string());
  check_contains(first,
                 "simulated panel of 24 model observers: " + (directory / "simulated-report/report.html").string());
  run_demo_session(2, 30, false);
  run_demo_session(1, 50, true);
  CHECK(query_database_value(
            directory / "demo.sqlite",
            "SELECT group_concat(observer || ' ' || CAST(value AS INTEGER), '; ') FROM (SELECT * FROM trials JOIN "
            "slots ON trial = id WHERE slot = 0 ORDER BY id)") == "you-1 10; you-1 30; you-2 50");
  CHECK(query_database_value(directory / "demo.simulated.sqlite", "SELECT count(*) FROM votes") == "48");
  check_contains(directory.read_contents("report/report.html"), "2 observers");
  CHECK(directory.read_contents("simulated-report/report.html").find("you-") == std::string::npos);
}

}  // namespace meshjury::test
