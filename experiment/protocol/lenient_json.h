#pragma once

#include <string>
#include <string_view>

namespace meshjury::experiment {

/// Corrects unambiguous syntax errors in hand-written JSON: a trailing comma, typographic quotes around a string,
/// no-break spaces between values, and the single backslashes of a Windows path. Line numbers are preserved, and valid
/// JSON is unchanged except for control characters in a mesh path.
std::string normalize_json(std::string_view raw_text);

}  // namespace meshjury::experiment
