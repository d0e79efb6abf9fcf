#pragma once

#include <string>
#include <string_view>

#include "analysis/report/plots/shapes.h"

namespace meshjury::report {

/// Returns a complete SVG document that can also be embedded in HTML.
std::string format_as_svg(const Drawing& drawing, std::string_view title);

}  // namespace meshjury::report
