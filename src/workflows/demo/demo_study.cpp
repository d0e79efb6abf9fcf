#include "src/workflows/demo/demo_study.h"

#include <format>
#include <optional>
#include <string>

#include "core/context.h"
#include "core/files.h"
#include "core/resources.h"
#include "experiment/protocol/protocol_file.h"
#include "experiment/storage/study_store.h"
#include "src/workflows/reporting/study_report.h"
#include "src/workflows/simulating/truth_sources.h"

namespace meshjury::demo {

using experiment::Protocol;
using experiment::StudyKind;

Protocol prepare_demo_protocol(const fs::path& directory, const ExtentFinder& find_max_extent_px,
                               const Context& context) {
  const fs::path file = directory / "demo.json";
  if (fs::exists(file)) return experiment::load_protocol(file, context);
  std::string text(get_resource("protocols/demo.json"));
  if (find_max_extent_px) {
    const Protocol default_protocol = experiment::parse_protocol(text, file, context);
    const int default_px = default_protocol.contents.front().viewing.extent_px;
    const int largest_px = find_max_extent_px(default_protocol);
    const auto format_extent_setting = [](int extent_px) { return std::format(R"("extent_px": {})", extent_px); };
    if (largest_px > 0 && largest_px < default_px) {
      text.replace(text.find(format_extent_setting(default_px)), format_extent_setting(default_px).size(),
                   format_extent_setting(largest_px));
    }
  }
  write_file(file, text);
  return experiment::load_protocol(file, context);
}

std::string choose_demo_observer(const Protocol& protocol, const fs::path& database, const Context& context) {
  const experiment::StudyStore store(database, protocol, StudyKind::people, context);
  for (int number = 1;; ++number) {
    std::string id = std::format("you-{}", number);
    const std::optional<experiment::ObserverProgress> existing = store.find_observer(id);
    if (!existing || existing->saved_count < existing->total_count) return id;
  }
}

std::optional<fs::path> write_session_report(const fs::path& database, const fs::path& report_directory,
                                             const Context& context) {
  context.throw_if_cancelled();
  if (experiment::Database(database).query_responses().rows.empty()) return std::nullopt;
  return reporting::write_default_report(database, report_directory, context);
}

fs::path simulate_demo_panel(const Protocol& protocol, const experiment::PanelOptions& panel,
                             const fs::path& report_directory, const Context& context) {
  const fs::path database = experiment::get_default_database_path(protocol.file, StudyKind::simulated);
  {
    experiment::StudyStore store(database, protocol, StudyKind::simulated, context);
    experiment::simulate_panel(protocol, simulating::compute_geometric_truth(protocol, context), panel, store, context);
  }
  return reporting::write_default_report(database, report_directory, context);
}

}  // namespace meshjury::demo
