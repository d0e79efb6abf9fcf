#pragma once

// Fast parsers for short numbers, which are nearly all numbers in mesh files. They do not check for the end of the
// text, and leave other numbers to the general parsers.

#include <array>
#include <cstddef>
#include <cstdint>

namespace meshjury::stimuli {

/// The number of bytes that must be readable from the start of a short number.
constexpr std::ptrdiff_t short_number_padding_bytes = 48;

constexpr int max_short_digits = 15;

/// Accumulates up to 16 digits into `value`, and returns their end. Unrolling gives each digit a separately predicted
/// branch.
[[gnu::always_inline]] inline const char* read_short_digits(const char* cursor, std::uint64_t& value) {
#pragma GCC unroll 16
  for (int i = 0; i <= max_short_digits; ++i, ++cursor) {
    const unsigned digit = static_cast<unsigned char>(*cursor) - unsigned{'0'};
    if (digit > 9) break;
    value = 10 * value + digit;
  }
  return cursor;
}

/// Returns the end of the number, which is white space, or null if the number is not short. A mantissa of up to 15
/// digits and a power of ten up to 22 are both exact, so one operation rounds correctly (Clinger, 1990).
[[gnu::always_inline]] inline const char* read_short_decimal(const char* start, double& value) {
  static constexpr std::array<double, 23> powers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                                 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const bool negative = *start == '-';
  if (negative) ++start;
  std::uint64_t digits = 0;
  const char* cursor = read_short_digits(start, digits);
  const std::ptrdiff_t integer_digit_count = cursor - start;
  std::ptrdiff_t exponent = 0;
  if (*cursor == '.') {
    const char* decimals = cursor + 1;
    cursor = read_short_digits(decimals, digits);
    exponent = decimals - cursor;
  }
  if (integer_digit_count == 0 || integer_digit_count - exponent > max_short_digits) return nullptr;
  if ((*cursor == 'e' || *cursor == 'E') && (cursor[1] == '+' || cursor[1] == '-') && is_digit(cursor[2]) &&
      is_digit(cursor[3])) {
    exponent += (cursor[1] == '-' ? -1 : 1) * (10 * (cursor[2] - '0') + (cursor[3] - '0'));
    cursor += 4;
  }
  if (static_cast<unsigned char>(*cursor) > ' ' || exponent < -22 || exponent > 22) return nullptr;
  const auto mantissa = static_cast<double>(static_cast<std::int64_t>(digits));
  const double scaled = exponent < 0 ? mantissa / powers[-exponent] : mantissa * powers[exponent];
  value = negative ? -scaled : scaled;
  return cursor;
}

}  // namespace meshjury::stimuli
