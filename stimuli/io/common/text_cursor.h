#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "stimuli/geometry/mesh.h"
#include "stimuli/io/common/bytes.h"
#include "stimuli/io/common/limits.h"
#include "stimuli/io/common/short_numbers.h"

namespace meshjury::stimuli {

/// The exception that TextCursor throws. A caller that knows the file name converts it to an InputError.
struct TextParseError {
  std::size_t line = 0;
  std::string cause;

  [[noreturn]] void throw_input_error(std::string_view file, std::size_t lines_before = 0) const;
};

/// Reads the words and numbers of a text mesh format, whatever the locale. Lines end in LF, CRLF or CR; # starts a
/// comment; a backslash at the end of a line continues it.
class TextCursor {
 public:
  explicit TextCursor(std::string_view text) : position_(text.data()), end_(text.data() + text.size()) {}

  [[nodiscard]] bool is_at_end() const { return position_ == end_; }
  [[nodiscard]] std::size_t get_line_number() const { return line_; }
  [[nodiscard]] std::string_view get_remaining_text() const { return {position_, end_}; }

  /// Skips white space, and returns whether the line contains another word.
  [[gnu::always_inline]] bool has_word() {
    const char* position =
        position_;  // a char may alias `position_`, so the compiler would store the member at every step
    while (position != end_ && *position == ' ') ++position;
    position_ = position;
    return position != end_ && *position != '\n' && (!is_separator(*position) || has_word_after_separator());
  }

  /// Advances to the next word on this or a later line. Returns false at the end of the text.
  [[gnu::always_inline]] bool find_word() {
    while (!has_word()) {
      if (is_at_end()) return false;
      advance_line();
    }
    return true;
  }

  void advance_line() {
    if (position_ == end_ || *position_ != '\n') return skip_line();
    ++position_;
    ++line_;
  }

  /// Returns the next word, or an empty view at the end of the line.
  std::string_view read_word() {
    if (!has_word()) return {};
    const char* start = position_;
    position_ = find_char_at_most<' '>(start + 1);
    return {start, position_};
  }

  /// Consumes the word at the cursor if it equals `keyword`, ignoring case. `keyword` must contain only lower-case
  /// letters.
  [[gnu::always_inline]] bool consume_keyword(std::string_view keyword) {
    const std::string_view text = get_remaining_text();
    if (text.size() < keyword.size()) return false;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < keyword.size(); ++i) {
      if ((text[i] | ('a' - 'A')) != keyword[i]) return false;
    }
    if (text.size() > keyword.size() && static_cast<unsigned char>(text[keyword.size()]) > ' ') return false;
    position_ += keyword.size();
    return true;
  }

  /// Returns the trimmed remainder of the line. A name may contain spaces and #.
  std::string_view read_rest_of_line();

  /// Reads a number, accepting NaN and infinity.
  [[gnu::always_inline]] double read_any_number() {
    double value = 0;
    const char* after =
        has_word() && end_ - position_ >= short_number_padding_bytes ? read_short_decimal(position_, value) : nullptr;
    if (!after) return read_long_number();
    position_ = after;
    return value;
  }

  /// Reads a finite number whose magnitude is at most max_coordinate.
  [[gnu::always_inline]] double read_finite_number() {
    const double value = read_any_number();
    if (!(std::abs(value) <= max_coordinate)) throw_out_of_range();
    return value;
  }
  Vec3 read_point();

  [[gnu::always_inline]] std::int64_t read_integer() {
    has_word();
    const std::int64_t value = read_digits();
    if (!is_at_word_end()) throw_unexpected_word("an integer");
    return value;
  }

  /// Reads an integer that need not be followed by white space, as in 1/2/3.
  [[gnu::always_inline]] std::int64_t read_digits() {
    std::uint64_t value = 0;
    const char* after =
        end_ - position_ >= short_number_padding_bytes ? read_short_digits(position_, value) : position_;
    if (after == position_ || after - position_ > max_short_digits) return read_signed_digits();
    position_ = after;
    return static_cast<std::int64_t>(value);
  }

  /// Consumes a line of exactly the form "3 0 1 2" if its indices are below `vertex_count`.
  [[gnu::always_inline]] bool consume_simple_triangle(Triangle& triangle, std::size_t vertex_count) {
    if (end_ - position_ < 2 * short_number_padding_bytes || *position_ != '3') return false;
    const char* position = position_ + 1;
#pragma GCC unroll 3
    for (std::uint32_t& vertex : triangle) {
      std::uint64_t value = 0;
      const char* after = read_short_digits(position + 1, value);
      if (*position != ' ' || after == position + 1 || value >= vertex_count) return false;
      vertex = static_cast<std::uint32_t>(value);
      position = after;
    }
    if (*position == '\r') ++position;
    if (*position != '\n') return false;
    position_ = position + 1;
    ++line_;
    return true;
  }

  bool consume_char(char character) {
    if (position_ == end_ || *position_ != character) return false;
    ++position_;
    return true;
  }

  [[nodiscard]] bool is_at_word_end() const { return position_ == end_ || is_separator(*position_); }

  [[noreturn]] void throw_error(std::string cause) const;

  /// Throws TextParseError stating that the word at the cursor is not `expected`.
  [[noreturn]] void throw_unexpected_word(std::string_view expected) const;

 private:
  static bool is_separator(char c) { return static_cast<unsigned char>(c) <= ' ' || c == '#' || c == '\\'; }

  /// Returns the first character from `position` whose code is at most `MaxCode`, or the end. Tests eight bytes at a
  /// time.
  template <unsigned char MaxCode>
  const char* find_char_at_most(const char* position) const {
    constexpr std::uint64_t low_bits = 0x0101010101010101;
    for (; end_ - position >= 8; position += 8) {
      const auto bytes = load_bytes<std::uint64_t>(position);
      const std::uint64_t found = (bytes - low_bits * (MaxCode + 1)) & ~bytes & low_bits * 0x80;
      if (found != 0) return position + std::countr_zero(found) / 8;
    }
    while (position != end_ && static_cast<unsigned char>(*position) > MaxCode) ++position;
    return position;
  }

  bool has_word_after_separator();
  double read_long_number();
  std::int64_t read_signed_digits();
  [[noreturn]] void throw_out_of_range();
  void skip_line();

  const char* position_;
  const char* end_;
  const char* begin_ = position_;
  std::size_t line_ = 1;
};

/// Removes a UTF-8 byte order mark. Throws InputError for UTF-16.
std::string_view strip_byte_order_mark(std::string_view text, std::string_view file);

/// Returns `text` truncated and without control characters, for use in a message.
std::string format_excerpt(std::string_view text);

}  // namespace meshjury::stimuli
