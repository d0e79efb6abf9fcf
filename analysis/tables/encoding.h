#pragma once

#include <string>
#include <string_view>

namespace meshjury::tables {

/// Returns `utf8` in NFC and without invisible padding, so that an id typed on macOS equals one from Windows.
std::string normalize_unicode(std::string_view utf8);

}  // namespace meshjury::tables
