#include <format>
#include <optional>

#include "core/context.h"
#include "core/files.h"
#include "src/cli/commands/commands.h"
#include "src/cli/commands/console_context.h"
#include "src/cli/commands/output.h"
#include "src/gui/window.h"
#include "src/runner/screens/fit.h"
#include "src/runner/session/run_session.h"
#include "src/workflows/demo/demo_study.h"

namespace meshjury::cli {

namespace {

int find_max_primary_extent_px(const experiment::Protocol& protocol) {
  return runner::find_max_extent_px(protocol, gui::Desktop().get_monitor({}).size_px);
}

/// Returns the report's path, or nullopt if no trial has been answered.
std::optional<fs::path> run_demo_session(const experiment::Protocol& protocol, const fs::path& report_directory) {
  const Context& context = get_console_context();
  const fs::path database = experiment::get_default_database_path(protocol.file, experiment::StudyKind::people);
  runner::run_session(protocol,
                      {.database = database,
                       .observer = demo::choose_demo_observer(protocol, database, context),
                       .on_saved = print_saved_count},
                      context);
  return demo::write_session_report(database, report_directory, context);
}

}  // namespace

void run_demo_command(CommandLine& line) {
  fs::path directory = "meshjury-demo";
  line.add_option("DIR", &directory, "The directory for the protocol, the databases and the reports");
  line.parse_arguments();

  directory = fs::absolute(directory).lexically_normal();
  const bool has_display = gui::Desktop::is_available();
  const experiment::Protocol protocol = demo::prepare_demo_protocol(
      directory, has_display ? find_max_primary_extent_px : demo::ExtentFinder(), get_console_context());
  if (!has_display) {
    print_note("There is no display to run a session on, so only the simulated panel takes part.");
  } else if (const std::optional<fs::path> report = run_demo_session(protocol, directory / "report")) {
    print_text(std::format("Your answers: {}\n", report->string()));
  } else {
    print_note("No trial was answered, so there is no report of your own.");
  }
  const experiment::PanelOptions panel;
  const fs::path report =
      demo::simulate_demo_panel(protocol, panel, directory / "simulated-report", get_console_context());
  print_text(std::format("A simulated panel of {} model observers: {}\n", panel.observer_count, report.string()));
}

}  // namespace meshjury::cli
