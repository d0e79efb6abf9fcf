#pragma once

#include <cstddef>
#include <string_view>

#include "core/json_fwd.h"

namespace meshjury::cli {

/// Writes a result to standard output and flushes it. Throws std::system_error if that fails.
void print_text(std::string_view text);

/// Prints the single object that `--json` outputs.
void print_json(const Json& value);

/// Prints "saved N/TOTAL", which tells that a response is on the disk.
void print_saved_count(std::size_t saved_count, std::size_t total_count);

/// Writes one line to standard error, replacing any progress bar. Thread-safe.
void print_note(std::string_view message);

/// On a terminal, replaces the progress bar with `line`, or erases it if `line` is empty. Otherwise appends a line.
void print_progress_line(std::string_view line);

}  // namespace meshjury::cli
