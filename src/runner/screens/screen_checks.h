#pragma once

#include <string>

#include "src/workflows/checking/check.h"

namespace meshjury::runner {

/// Returns the runner's checks for the monitor `monitor_name`, or for the primary monitor if that is empty.
checking::ScreenChecks make_screen_checks(std::string monitor_name);

}  // namespace meshjury::runner
