#pragma once

// A streaming JSON writer. It is used instead of nlohmann/json, which takes three times as long to build and print the
// results for 10,000 stimuli and so adds 12% to the CPU time of `analyze`.

#include <cstddef>
#include <string>
#include <string_view>

#include "core/json_fwd.h"

namespace meshjury::report {

struct JsonText {
  std::string text;
};

class JsonObjectWriter {
 public:
  enum class Layout { one_line, line_per_member };

  explicit JsonObjectWriter(Layout layout = Layout::one_line);

  /// NaN, infinity and empty text become null.
  void append_member(std::string_view key, double value);
  void append_member(std::string_view key, std::size_t value);
  void append_member(std::string_view key, bool value);
  void append_member(std::string_view key, std::string_view value);
  void append_member(std::string_view key, const std::string& value) { append_member(key, std::string_view(value)); }
  void append_member(std::string_view key, const JsonText& value);
  void append_member(std::string_view key, const Json& value);

  JsonText finish_text();

 private:
  void start_member(std::string_view key);
  void append_string(std::string_view text);

  Layout layout_;
  std::string text_ = "{";
};

/// Writes an array with one item per line.
class JsonArrayWriter {
 public:
  void push_back(const JsonText& item);
  JsonText finish_text();

 private:
  std::string text_ = "[";
};

}  // namespace meshjury::report
