#include "src/runner/screens/screen_checks.h"

#include <optional>
#include <utility>

#include "src/gui/window.h"
#include "src/runner/screens/fit.h"

namespace meshjury::runner {

checking::ScreenChecks make_screen_checks(std::string monitor_name) {
  auto find_monitor = [name = std::move(monitor_name)]() -> std::optional<checking::Monitor> {
    if (name.empty() && !gui::Desktop::is_available()) return std::nullopt;
    const gui::Monitor monitor = gui::Desktop().get_monitor(name);
    return checking::Monitor{monitor.name, {monitor.size_px.width, monitor.size_px.height}};
  };
  const auto check_layout = [](const experiment::Protocol& protocol, checking::ScreenSize size_px) {
    return find_layout_errors(protocol, {size_px.width, size_px.height});
  };
  return {std::move(find_monitor), check_layout, find_missing_glyphs};
}

}  // namespace meshjury::runner
