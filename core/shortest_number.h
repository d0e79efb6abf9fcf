#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <string>

namespace meshjury {

/// Appends `value` in the fewest digits that round-trip, with an exponent only below 1e-4 and from 1e16 on. Stimulus
/// ids and stored hashes depend on this spelling; std::format would write 1e-04 and 1e+05.
template <typename Number>
void append_shortest(std::string& text, Number value) {
  std::array<char, 32> buffer{};
  char* const begin = buffer.data();
  char* const end = begin + buffer.size();
  if constexpr (std::floating_point<Number>) {
    const bool is_fixed = value == 0 || (std::abs(value) >= Number(1e-4) && std::abs(value) < Number(1e16));
    text.append(
        begin,
        std::to_chars(begin, end, value, is_fixed ? std::chars_format::fixed : std::chars_format::scientific).ptr);
  } else {
    text.append(begin, std::to_chars(begin, end, value).ptr);
  }
}

/// Returns `value` as append_shortest() writes it.
inline std::string format_shortest(double value) {
  std::string text;
  append_shortest(text, value);
  return text;
}

}  // namespace meshjury
