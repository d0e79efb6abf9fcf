#include "stimuli/io/common/text_cursor.h"

#include <algorithm>
#include <cmath>
#include <format>

#include <fast_float/fast_float.h>

#include "core/error.h"
#include "core/text.h"

namespace meshjury::stimuli {
namespace {

constexpr auto is_line_end = [](char c) { return c == '\n' || c == '\r'; };
constexpr auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; };

}  // namespace

void TextParseError::throw_input_error(std::string_view file, std::size_t lines_before) const {
  throw InputError("{}:{}: {}", file, lines_before + line, cause);
}

bool TextCursor::has_word_after_separator() {
  for (;;) {
    position_ = std::find_if_not(position_, end_, is_blank);
    if (position_ == end_ || is_line_end(*position_) || *position_ == '#') return false;
    if (*position_ != '\\') return true;
    const char* after = std::find_if_not(position_ + 1, end_, is_blank);
    if (after != end_ && !is_line_end(*after)) return true;
    skip_line();
  }
}

void TextCursor::skip_line() {
  position_ = find_char_at_most<'\r'>(position_);
  while (position_ != end_ && !is_line_end(*position_)) position_ = find_char_at_most<'\r'>(position_ + 1);
  if (position_ == end_) return;
  consume_char('\r');
  consume_char('\n');
  ++line_;
}

std::string_view TextCursor::read_rest_of_line() {
  const char* start = position_;
  position_ = std::find_if(position_, end_, is_line_end);
  return trim_whitespace({start, position_});
}

double TextCursor::read_long_number() {
  if (!has_word()) throw_unexpected_word("a number");
  double value = 0;
  const auto [after, error] = fast_float::from_chars(position_ + (*position_ == '+' ? 1 : 0), end_, value);
  if (error == std::errc::invalid_argument) throw_unexpected_word("a number");
  position_ = after;
  if (end_ - position_ > 1 && position_[0] == '#' && position_[-1] == '.') {  // Microsoft's 1.#IND and 1.#INF
    while (position_ != end_ && static_cast<unsigned char>(*position_) > ' ') ++position_;
    return NAN;
  }
  if (!is_at_word_end()) throw_unexpected_word("a number");
  return value;
}

std::int64_t TextCursor::read_signed_digits() {
  const bool negative = consume_char('-');
  if (!negative) consume_char('+');
  const char* position = position_;
  std::uint64_t value = 0;
  for (; position != end_ && static_cast<unsigned char>(*position - '0') < 10; ++position)
    value = 10 * value + (*position - '0');
  if (position == position_ || position - position_ > 18) throw_unexpected_word("an integer");
  position_ = position;
  return negative ? -static_cast<std::int64_t>(value) : static_cast<std::int64_t>(value);
}

void TextCursor::throw_out_of_range() {
  --position_;
  throw_unexpected_word(std::format("a finite number of at most {}", max_coordinate));
}

Vec3 TextCursor::read_point() {
  const double x = read_finite_number();
  const double y = read_finite_number();
  return {x, y, read_finite_number()};
}

void TextCursor::throw_error(std::string cause) const { throw TextParseError{line_, std::move(cause)}; }

void TextCursor::throw_unexpected_word(std::string_view expected) const {
  const auto is_word_boundary = [](char c) { return is_blank(c) || is_line_end(c); };
  const char* start = position_;
  while (start != begin_ && !is_word_boundary(start[-1])) --start;
  const std::string_view found(start, std::find_if(position_, end_, is_word_boundary));
  if (found.empty())
    throw_error(std::format("the {} ends where {} should be", is_at_end() ? "file" : "line", expected));
  const bool comma = found.contains(',');
  throw_error(std::format("'{}' is not {}{}", format_excerpt(found), expected,
                          comma ? " (decimals need a point, not a comma)" : ""));
}

std::string_view strip_byte_order_mark(std::string_view text, std::string_view file) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw InputError("{}:1: is UTF-16 text; save it as UTF-8", file);
  }
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string format_excerpt(std::string_view text) {
  constexpr std::size_t max_length = 40;
  std::string shown(text.substr(0, max_length));
  std::replace_if(shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return text.size() > max_length ? shown + "..." : shown;
}

}  // namespace meshjury::stimuli
