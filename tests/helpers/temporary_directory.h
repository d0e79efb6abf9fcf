#pragma once

#include <string>
#include <string_view>

#include "core/files.h"

namespace meshjury::test {

class TemporaryDirectory {
 public:
  TemporaryDirectory();
  ~TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  [[nodiscard]] const fs::path& get_path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

  fs::path create_file(const fs::path& name, std::string_view bytes) const;
  [[nodiscard]] std::string read_contents(const fs::path& name) const;

 private:
  fs::path path_;
};

}  // namespace meshjury::test
