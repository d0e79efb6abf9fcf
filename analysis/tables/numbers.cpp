#include "analysis/tables/numbers.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace meshjury::tables {
namespace {

void replace_substrings(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t position = text.find(from); position != std::string::npos;
       position = text.find(from, position + to.size()))
    text = text.substr(0, position).append(to).append(text, position + from.size());
}

// Replaces typographic signs, and the full-width forms that East Asian keyboards produce, with ASCII.
void convert_number_to_ascii(std::string& text) {
  replace_substrings(text, "\u2212", "-");
  for (const std::string_view mark : {"\u00A0", "\u202F", "\u2009", "\u2019"}) replace_substrings(text, mark, " ");
  for (char c = '+'; c <= '9'; ++c)
    replace_substrings(text, std::string("\xEF\xBC") + static_cast<char>(c + 0x60), {&c, 1});
}

}  // namespace

bool may_be_thousands_separator(std::string_view number, char mark) {
  if (number.starts_with('-')) number.remove_prefix(1);
  const std::size_t position = number.find(mark);
  return position >= 1 && position <= 3 && number.size() == position + 4 && number.front() != '0' &&
         number.find_first_of("eE") == std::string_view::npos;
}

bool is_thousands_separator(std::string_view number, char mark) {
  const auto consume_digits = [&] {
    const std::size_t count = std::min(number.find_first_not_of("0123456789"), number.size());
    number.remove_prefix(count);
    return count;
  };
  if (number.starts_with('-')) number.remove_prefix(1);
  if (const bool padded = number.starts_with('0'); padded || consume_digits() - 1 > 2) return false;
  int group_count = 0;
  for (; number.starts_with(mark); ++group_count) {
    number.remove_prefix(1);
    if (consume_digits() != 3) return false;
  }
  if (number.empty()) return group_count > (mark == ',' || mark == '.' ? 1 : 0);
  if (group_count == 0 || (number.front() != ',' && number.front() != '.')) return false;
  number.remove_prefix(1);
  return consume_digits() > 0 && number.empty();
}

bool is_date(std::string_view text) {
  return text.size() >= 10 && text[4] == '-' && text[7] == '-' &&
         std::ranges::count_if(text.substr(0, 10), [](char c) { return c >= '0' && c <= '9'; }) == 8;
}

int count_decimals(double value) {
  int count = 0;
  for (; count < 6 && std::abs(value - std::round(value)) > 1e-7; ++count) value *= 10;
  return count;
}

std::optional<double> read_number(std::string text) {
  if (const std::optional<double> parsed = parse_number(text)) return parsed;
  if (text.size() > 100) return std::nullopt;
  if (std::ranges::any_of(text, [](unsigned char c) { return c >= 0x80; })) convert_number_to_ascii(text);
  for (const char mark : {',', '.', ' ', '\''}) {
    if (is_thousands_separator(text, mark)) std::erase(text, mark);
  }
  std::ranges::replace(text, ',', '.');
  return parse_number(text);
}

}  // namespace meshjury::tables
