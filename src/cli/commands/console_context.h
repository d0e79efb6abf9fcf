#pragma once

#include "core/context.h"

namespace meshjury::cli {

/// Returns the context of the command line, which writes to standard error and calls settings by their options.
const Context& get_console_context();

}  // namespace meshjury::cli
