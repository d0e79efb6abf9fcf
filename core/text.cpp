#include "core/text.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>

#include <fast_float/fast_float.h>

namespace meshjury {
namespace {

std::size_t compute_edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t substitution_cost = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({substitution_cost, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string_view consume_decimals(std::string_view& text) {
  if (text.size() < 2 || text[0] != '.' || !is_digit(text[1])) return {};
  const std::string_view decimals = text.substr(0, text.find_first_not_of("0123456789", 1));
  text.remove_prefix(decimals.size());
  return decimals;
}

// Removes the leading digits from `text` and returns them without leading zeros.
std::string_view consume_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

}  // namespace

std::string convert_to_lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string_view trim_whitespace(std::string_view text) {
  constexpr std::string_view whitespace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(whitespace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(whitespace) - first + 1);
}

std::vector<std::string> split_string(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string join_strings(std::span<const std::string> parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) {
    if (&part != parts.data()) result += separator;
    result += part;
  }
  return result;
}

std::string join_truncated(std::span<const std::string> parts, std::size_t max_count) {
  if (parts.size() <= max_count) return join_strings(parts, ", ");
  return std::format("{} and {} more", join_strings(parts.first(max_count), ", "), parts.size() - max_count);
}

std::string format_count(std::size_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return std::format("1 {}", singular);
  return plural.empty() ? std::format("{} {}s", count, singular) : std::format("{} {}", count, plural);
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string format_suggestion(std::string_view word, std::span<const std::string> candidates) {
  const std::string query = convert_to_lowercase(word.substr(0, 100));
  const std::string* best = nullptr;
  std::size_t best_distance = 3 + query.size() / 5;
  for (const std::string& candidate : candidates) {
    const std::string name = convert_to_lowercase(candidate);
    const bool abbreviated = query.size() >= 3 && name.starts_with(query);
    const std::size_t distance =
        std::min<std::size_t>(compute_edit_distance(query, name), abbreviated ? 2 : best_distance);
    if (distance < best_distance && distance < query.size()) {
      best = &candidate;
      best_distance = distance;
    }
  }
  return best ? std::format(" Did you mean '{}'?", *best) : std::string();
}

bool is_naturally_less(std::string_view a, std::string_view b) {
  const bool tie_break = a < b;
  while (!a.empty() && !b.empty()) {
    if (is_digit(a.front()) && is_digit(b.front())) {
      const std::string_view left = consume_digits(a);
      const std::string_view right = consume_digits(b);
      if (left != right) return left.size() != right.size() ? left.size() < right.size() : left < right;
      if (const auto order = consume_decimals(a) <=> consume_decimals(b); std::is_neq(order)) return std::is_lt(order);
    } else {
      if (a.front() != b.front()) return a.substr(0, 1) < b.substr(0, 1);
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return a.empty() && b.empty() ? tie_break : a.empty();
}

}  // namespace meshjury
