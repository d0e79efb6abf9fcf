#pragma once

#include <string_view>

namespace meshjury {

/// Returns the contents of a file that cmake/Resources.cmake embedded in the program. `path` is relative to the source
/// tree.
std::string_view get_resource(std::string_view path);

std::string_view get_program_version();

}  // namespace meshjury
