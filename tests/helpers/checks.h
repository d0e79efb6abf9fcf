#pragma once

#include <ostream>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include "core/error.h"

namespace meshjury::test {

/// Returns the message of the InputError that `action` throws. The test fails if it throws none.
template <typename Action>
std::string capture_error_message(Action&& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  FAIL("the input was accepted");
  return {};
}

inline void check_contains(std::string_view text, std::string_view substring) {
  CHECK_MESSAGE(text.find(substring) != std::string_view::npos, "'", substring, "' is not in: ", text);
}

}  // namespace meshjury::test
