#pragma once

#include <algorithm>
#include <string>

#include "core/context.h"

namespace meshjury::test {

/// Discards all reports, and names settings as the command line does.
class OptionContext : public Context {
 public:
  [[nodiscard]] std::string get_setting_name(Setting setting) const override {
    std::string option = "--" + std::string(setting.key);
    std::ranges::replace(option, '_', '-');
    return option;
  }
};

inline const OptionContext option_context;

}  // namespace meshjury::test
