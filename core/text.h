#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace meshjury {

/// Changes ASCII letters only, whatever the locale.
std::string convert_to_lowercase(std::string_view text);
std::string_view trim_whitespace(std::string_view text);
std::vector<std::string> split_string(std::string_view text, char separator);
std::string join_strings(std::span<const std::string> parts, std::string_view separator);

/// Joins at most `max_count` parts, as in "a, b, c and 4 more", to limit the length of messages.
std::string join_truncated(std::span<const std::string> parts, std::size_t max_count = 8);

/// Returns "1 vote" or "2 votes". `plural` defaults to `singular` followed by "s".
std::string format_count(std::size_t count, std::string_view singular, std::string_view plural = {});

/// Parses all of `text` as a finite number with a decimal point, independently of the locale.
std::optional<double> parse_number(std::string_view text);

/// Returns " Did you mean 'x'?" if one of `candidates` is similar to `word`, or else an empty string.
std::string format_suggestion(std::string_view word, std::span<const std::string> candidates);

/// Orders runs of digits by their value, so that "o2" precedes "o10".
bool is_naturally_less(std::string_view a, std::string_view b);

}  // namespace meshjury
