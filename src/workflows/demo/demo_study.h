#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "core/context.h"
#include "experiment/model/protocol.h"
#include "experiment/simulation/simulation.h"

namespace meshjury::demo {

/// Returns the largest viewing.extent_px with which the trials of a protocol fit the screen, or 0 if there is none.
using ExtentFinder = std::function<int(const experiment::Protocol&)>;

/// Loads demo.json in `directory`, writing it first if it is absent. An existing protocol is kept, since stored answers
/// may belong to it. A new one has views that fit the screen, unless `find_max_extent_px` is empty.
experiment::Protocol prepare_demo_protocol(const std::filesystem::path& directory,
                                           const ExtentFinder& find_max_extent_px, const Context& context);

/// Returns the id of an unfinished observer, or else a new id.
std::string choose_demo_observer(const experiment::Protocol& protocol, const std::filesystem::path& database,
                                 const Context& context);

/// Returns the report's path, or nullopt if no trial has been answered.
std::optional<std::filesystem::path> write_session_report(const std::filesystem::path& database,
                                                          const std::filesystem::path& report_directory,
                                                          const Context& context);

/// Simulates `panel` and returns the path of its report.
std::filesystem::path simulate_demo_panel(const experiment::Protocol& protocol, const experiment::PanelOptions& panel,
                                          const std::filesystem::path& report_directory, const Context& context);

}  // namespace meshjury::demo
