#include "tests/src/runner/study.h"

#include <format>

#include "core/json.h"
#include "core/text.h"
#include "experiment/storage/sqlite.h"
#include "tests/helpers/test_paths.h"

namespace meshjury::test {

std::string make_sphere_contents(int count) {
  std::vector<std::string> stimuli;
  for (int i = 1; i <= count; ++i) {
    stimuli.push_back(std::format(
        R"({{"id": "noise-{0}", "factors": {{"amplitude": {1}}}, "distort": {{"type": "noise", "amplitude": {1}}}}})",
        i, 0.004 * i));
  }
  return std::format(R"("contents": [{{"id": "ball", "reference": "shape:sphere", "stimuli": [{}]}}])",
                     join_strings(stimuli, ", "));
}

Study::Study(const std::string& changes) {
  Json protocol = Json::parse(R"({
    "version": 1, "method": "acr",
    "viewing": {"extent_px": 300, "rotation": {"degrees_per_second": 0}},
    "timing": {"show_s": 0.1, "grey_s": 0.05},
    "session": {"dummy_trials": 0},)" +
                              make_sphere_contents(1) + "}");
  protocol.merge_patch(Json::parse(changes));
  directory_.create_file("study.json", protocol.dump(2));
}

std::vector<std::string> Study::make_run_command(const std::string& observer) const {
  std::vector<std::string> command{get_program_path(), "run", get_protocol_path()};
  if (!observer.empty()) command.insert(command.end(), {"--observer", observer});
  return command;
}

std::string Study::query_text(const std::string& sql) const {
  std::vector<std::string> rows;
  const TextTable table = experiment::Sqlite(get_database_path(), experiment::Sqlite::Access::write).query_table(sql);
  for (const auto& row : table.rows) {
    std::vector<std::string> cells;
    cells.reserve(row.size());
    for (const Cell& cell : row) cells.push_back(format_cell(cell));
    rows.push_back(join_strings(cells, " "));
  }
  return join_strings(rows, "; ");
}

}  // namespace meshjury::test
