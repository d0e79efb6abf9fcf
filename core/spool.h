#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace meshjury {

/// Buffers output of any length in constant memory. Overflow goes to an anonymous temporary file, so nothing is left
/// behind if the program is terminated.
class Spool {
 public:
  void append_text(std::string_view text);

  /// Passes the entire contents to `consume_chunk`, one chunk at a time.
  void read_chunks(const std::function<void(std::string_view)>& consume_chunk) const;

 private:
  std::string buffer_;
  std::shared_ptr<std::FILE> overflow_file_;
};

/// Writes the contents of `spool` like write_file() in files.h.
void write_file(const std::filesystem::path& path, const Spool& spool);

}  // namespace meshjury
