#pragma once

#include <span>
#include <string>
#include <string_view>

namespace meshjury::report {

/// Escapes `text` for an element or a quoted attribute of HTML or SVG. Characters that XML forbids, such as control
/// characters and invalid UTF-8, are replaced.
std::string escape_markup(std::string_view text);

/// Returns `text` as a browser shows it: invalid UTF-8 is replaced, control characters and runs of spaces become one
/// space, and both ends are trimmed.
std::string normalize_text(std::string_view text);

/// Returns a slight overestimate of the width of `text` in Helvetica or a similar font. It does not use Pango, whose
/// widths depend on the installed fonts: the same data would give other figures on another PC, and the
/// reader's browser draws the SVG with its own fonts.
double estimate_text_width(std::string_view text, double font_size);

/// Shortens `text` to `width` by eliding its middle, because ids tend to differ at their ends. Use shorten_labels() for
/// text that must stay distinct from other text.
std::string elide_middle(std::string_view text, double width, double font_size);

/// Returns `text` with its first letter in lower case, for use inside a sentence.
std::string lowercase_first_letter(std::string_view text);

/// Returns text such as "a, b and c".
std::string join_with_and(std::span<const std::string> items);

/// Formats `value` with a Unicode minus sign and never as "-0.0". Returns an empty string for NaN.
std::string format_fixed(double value, int decimals);

/// Formats `value` with three significant digits, or all integer digits. Returns an empty string for NaN.
std::string format_significant(double value);

/// Returns the number of decimals that gives `max_magnitude` three significant digits.
int choose_decimal_count(double max_magnitude);

}  // namespace meshjury::report
