#pragma once

#include <cmath>
#include <string>

#include "core/json.h"
#include "tests/helpers/checks.h"

namespace meshjury::test {

/// Returns the last element of `list` that has all of `expected_fields`. The test fails if there is none.
#if __has_cpp_attribute(gnu::no_dangling)
[[gnu::no_dangling]]
#endif
inline const Json& find_matching_element(const Json& list, const Json& expected_fields) {
  const Json* found = nullptr;
  for (const Json& element : list) {
    bool matches = true;
    for (const auto& [key, value] : expected_fields.items()) matches = matches && element.at(key) == value;
    if (matches) found = &element;
  }
  REQUIRE_MESSAGE(found, "no element matches ", expected_fields.dump());
  return *found;
}

/// Checks that two numbers, or arrays of numbers, agree within `tolerance`, which is relative for magnitudes above 1.
inline void check_close(const Json& actual, const Json& expected, double tolerance) {
  const auto wrap_in_array = [](const Json& value) { return value.is_array() ? value : Json::array({value}); };
  REQUIRE(wrap_in_array(actual).size() == wrap_in_array(expected).size());
  for (std::size_t i = 0; i < wrap_in_array(actual).size(); ++i) {
    const double value = wrap_in_array(expected)[i];
    CHECK_MESSAGE(
        std::abs(wrap_in_array(actual)[i].get<double>() - value) <= tolerance * std::max(1.0, std::abs(value)),
        actual.dump(), " should be ", expected.dump());
  }
}

}  // namespace meshjury::test
