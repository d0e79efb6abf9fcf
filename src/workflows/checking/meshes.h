#pragma once

#include "core/context.h"
#include "src/workflows/checking/check.h"

namespace meshjury::checking {

/// Loads each mesh once to collect its errors and warnings and to find duplicates. If Findings::is_protocol_valid is
/// set, also writes the contact sheet and measures the frame rate.
void check_meshes(const experiment::Protocol& protocol, const std::filesystem::path& sheet_file, Findings& findings,
                  const Context& context);

}  // namespace meshjury::checking
