#include "analysis/report/plots/text_format.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>
#include <vector>

#include <unicode/utf8.h>

#include "core/text.h"

namespace meshjury::report {
namespace {

struct CodePoint {
  UChar32 code;  // negative if the bytes are not UTF-8
  std::string_view bytes;
};

std::vector<CodePoint> decode_code_points(std::string_view text) {
  std::vector<CodePoint> code_points;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  for (std::size_t next = 0; next < text.size();) {
    const std::size_t start = next;
    UChar32 code = 0;
    U8_NEXT(bytes, next, text.size(), code);  // NOLINT(bugprone-inc-dec-in-conditions)
    code_points.push_back({code, text.substr(start, next - start)});
  }
  return code_points;
}

double estimate_width_in_ems(UChar32 code) {
  constexpr UChar32 first_east_asian = 0x2E80;
  constexpr UChar32 ellipsis = 0x2026;
  if (code >= first_east_asian) return 1.05;
  if (code == ellipsis) return 1;
  if (code < 0 || code > 127) return 0.68;
  const auto is_in_set = [&](std::string_view set) { return set.contains(static_cast<char>(code)); };
  if (is_in_set(" !',./:;I[]fijlt|")) return 0.28;
  if (is_in_set("()-r")) return 0.34;
  if (is_in_set("%@MWm")) return 0.92;
  return is_in_set("&w") || (code >= 'A' && code <= 'Z') ? 0.73 : 0.565;
}

// Replaces the code points that XML forbids.
std::string_view get_printable_bytes(const CodePoint& code_point) {
  const UChar32 code = code_point.code;
  if (code < 0 || code == 0xFFFE || code == 0xFFFF) return "\uFFFD";
  return code < ' ' ? " " : code_point.bytes;
}

std::string use_unicode_minus(std::string text) {
  if (!text.starts_with('-')) return text;
  return text.replace(0, 1, text.find_first_of("123456789") == std::string::npos ? "" : "−");
}

}  // namespace

std::string escape_markup(std::string_view text) {
  std::string result;
  for (const CodePoint& code_point : decode_code_points(text)) {
    const UChar32 code = code_point.code;
    if (code == '&' || code == '<' || code == '>') {
      result += code == '&' ? "&amp;" : code == '<' ? "&lt;" : "&gt;";
    } else if (code == '"' || code == '\'') {
      result += code == '"' ? "&quot;" : "&#39;";
    } else {
      result += get_printable_bytes(code_point);
    }
  }
  return result;
}

std::string normalize_text(std::string_view text) {
  std::string result;
  for (const CodePoint& code_point : decode_code_points(text)) {
    const std::string_view bytes = get_printable_bytes(code_point);
    if (bytes != " " || (!result.empty() && result.back() != ' ')) result += bytes;
  }
  if (result.ends_with(' ')) result.pop_back();
  return result;
}

double estimate_text_width(std::string_view text, double font_size) {
  double ems = 0;
  for (const CodePoint& code_point : decode_code_points(text)) ems += estimate_width_in_ems(code_point.code);
  return ems * font_size;
}

std::string elide_middle(std::string_view text, double width, double font_size) {
  if (estimate_text_width(text, font_size) <= width + 0.01) return std::string(text);
  const std::vector<CodePoint> code_points = decode_code_points(text);
  std::string head;
  std::string tail;
  double ems_left = width / font_size - 1;
  for (std::size_t taken_count = 0; taken_count < code_points.size(); ++taken_count) {
    const bool from_head = taken_count % 2 == 0;
    const CodePoint& code_point = code_points[from_head ? taken_count / 2 : code_points.size() - 1 - taken_count / 2];
    ems_left -= estimate_width_in_ems(code_point.code);
    if (ems_left < 0) break;
    from_head ? head.append(code_point.bytes) : tail.insert(0, code_point.bytes);
  }
  return head + "…" + tail;
}

std::string lowercase_first_letter(std::string_view text) {
  return text.empty() ? std::string() : convert_to_lowercase(text.substr(0, 1)).append(text.substr(1));
}

std::string join_with_and(std::span<const std::string> items) {
  if (items.size() < 2) return join_strings(items, "");
  return join_strings(items.first(items.size() - 1), ", ") + " and " + items.back();
}

std::string format_fixed(double value, int decimals) {
  return std::isfinite(value) ? use_unicode_minus(std::format("{:.{}f}", value, decimals)) : std::string();
}

std::string format_significant(double value) {
  const double magnitude = std::abs(value);
  if (!std::isfinite(value) || value == 0) return format_fixed(value, 0);
  if (magnitude < 1e-5 || magnitude >= 1e9) return use_unicode_minus(std::format("{:.2e}", value));
  return format_fixed(value, choose_decimal_count(1.0005 * magnitude));  // 0.09999 rounds to 0.100
}

int choose_decimal_count(double max_magnitude) {
  if (!(max_magnitude > 0) || !std::isfinite(max_magnitude)) return 0;
  return std::clamp(2 - static_cast<int>(std::floor(std::log10(max_magnitude))), 0, 12);
}

}  // namespace meshjury::report
