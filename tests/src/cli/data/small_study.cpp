#include "tests/src/cli/data/small_study.h"

#include <sqlite3.h>

#include "core/json.h"
#include "tests/helpers/checks.h"

namespace meshjury::test {

SmallStudy::SmallStudy(const std::string& method, int observer_count, const std::string& settings) {
  directory.create_file("mesh.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
  Json protocol = Json::parse(R"({"version": 1, "session": {"dummy_trials": 0}, "contents": [
    {"id": "cat", "reference": "mesh.obj", "stimuli": [{"distort": {"type": "noise", "amplitude": [0.0005, 0.001, 0.004]}}]},
    {"id": "dog", "reference": "mesh.obj", "stimuli": [{"distort": {"type": "noise", "amplitude": [0.0005, 0.001, 0.004]}}]}]})");
  protocol["method"] = method;
  protocol.merge_patch(Json::parse(settings));
  directory.create_file("study.json", protocol.dump());
  const ProcessResult outcome =
      run_command({"simulate", "study.json", "--observers", std::to_string(observer_count), "--db", "study.db"});
  REQUIRE_MESSAGE(outcome.exit_status == 0, outcome.stderr_text);
}

ProcessResult SmallStudy::run_command(std::vector<std::string> arguments) const {
  return run_meshjury(std::move(arguments), {directory.get_path()});
}

Json SmallStudy::run_json(std::vector<std::string> arguments) const {
  return run_meshjury_json(std::move(arguments), {directory.get_path()});
}

void SmallStudy::execute_sql(const std::string& sql) const {
  sqlite3* connection = nullptr;
  sqlite3_open((directory / "study.db").c_str(), &connection);
  const int status = sqlite3_exec(connection, ("PRAGMA foreign_keys = ON; " + sql).c_str(), nullptr, nullptr, nullptr);
  CHECK_MESSAGE(status == SQLITE_OK, std::string(sqlite3_errmsg(connection)));
  sqlite3_close(connection);
}

}  // namespace meshjury::test
