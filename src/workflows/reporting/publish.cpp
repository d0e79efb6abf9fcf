#include "src/workflows/reporting/publish.h"

#include <format>

#include "analysis/report/page/report_directory.h"
#include "core/context.h"
#include "core/shared_paths.h"
#include "core/text.h"

namespace meshjury::reporting {

report::Origin get_response_origin(const experiment::Database& database) {
  const experiment::StudyKind kind = database.get_kind();
  if (kind == experiment::StudyKind::people) return report::Origin::people;
  return kind == experiment::StudyKind::pilot ? report::Origin::pilot : report::Origin::simulated;
}

std::string format_metric_title(const metrics::Metric& metric) {
  const std::size_t comma = metric.title.find(", after ");
  if (comma == std::string_view::npos) return std::string(metric.title);
  return std::format("{} ({})", metric.title.substr(0, comma), metric.title.substr(comma + 2));
}

std::string get_normalized_unit(const metrics::Metric& metric) {
  return std::string(metric.is_distance ? "fraction of box diagonal" : metric.units);
}

std::vector<std::filesystem::path> list_directories(std::span<const std::filesystem::path> files) {
  std::vector<std::filesystem::path> directories;
  for (const std::filesystem::path& file : files) {
    directories.push_back(file.parent_path());
    directories.push_back(std::filesystem::absolute(file).lexically_normal().parent_path());
  }
  return directories;
}

void publish_report(report::Page page, const std::vector<std::string>& warnings, const std::filesystem::path& directory,
                    const std::vector<std::filesystem::path>& inputs, const Context& context) {
  for (const std::string& warning : warnings) {
    context.report_warning(warning);
    page.notes.push_back(warning);
  }
  remove_directories(page.notes, list_directories(inputs));
  const std::vector<std::string> edited =
      report::write_report_directory(directory, report::render_page_files(page), inputs);
  if (!edited.empty()) {
    context.report_warning(
        std::format("{}: these files were edited, so they are kept, but they are not part of this report: {}",
                    directory.string(), join_truncated(edited)));
  }
  context.report_note("Report: " + (directory / "report.html").string());
}

}  // namespace meshjury::reporting
