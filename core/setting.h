#pragma once

#include <string_view>

namespace meshjury {

/// Identifies a choice that the user can make in any front end. A library declares one as a constant beside the field
/// that holds its value, and gets its name for a message from Context::get_setting_name().
struct Setting {
  std::string_view key;  ///< lower case with underscores, such as "shared_ids"
};

}  // namespace meshjury
