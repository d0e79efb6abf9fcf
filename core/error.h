#pragma once

#include <format>
#include <stdexcept>
#include <utility>

namespace meshjury {

/// An error that the user can fix: an invalid file, option or protocol. The program exits with status 2 for this
/// exception, and with 1 for any other. The message names the file, the location and the cause: "cat.obj:12: 'abc' is
/// not a number".
class InputError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit InputError(std::format_string<Args...> format, Args&&... args)
      : std::runtime_error(std::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace meshjury
