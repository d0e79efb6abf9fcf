#include "src/cli/commands/output.h"

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <format>
#include <string_view>
#include <system_error>

#include "core/json.h"
#include "core/platform/platform.h"

namespace meshjury::cli {

namespace {

constexpr const char* erase_line = "\r\033[K";

}  // namespace

void print_text(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "standard output cannot be written");
  }
}

void print_json(const Json& value) { print_text(serialize_json(value, 2) + '\n'); }

void print_saved_count(std::size_t saved_count, std::size_t total_count) {
  print_text(std::format("saved {}/{}\n", saved_count, total_count));
}

void print_note(std::string_view message) {
  std::fputs(std::format("{}{}\n", is_stderr_terminal() ? erase_line : "", message).c_str(), stderr);
}

void print_progress_line(std::string_view line) {
  if (is_stderr_terminal()) {
    std::fputs(std::format("{}{}", erase_line, line).c_str(), stderr);
  } else if (!line.empty()) {
    print_note(line);
  }
}

}  // namespace meshjury::cli
