#pragma once

#include <algorithm>
#include <istream>
#include <string>
#include <string_view>
#include <utility>

#include "core/error.h"
#include "stimuli/io/common/limits.h"
#include "stimuli/io/common/sidecar_files.h"
#include "stimuli/io/common/text_cursor.h"

namespace meshjury::stimuli {

/// Splits a stream into blocks of complete statements that fit in the CPU cache.
class StatementReader {
 public:
  StatementReader(std::istream& stream, std::string_view name) : stream_(stream), name_(name) {
    unread_bytes_ = get_stream_size(stream);
    stream.seekg(0);
  }

  [[nodiscard]] std::size_t get_remaining_bytes() const { return unread_bytes_ + partial_statement_.size(); }

  /// The result points into `buffer`.
  std::string_view read_block(std::string& buffer) {
    constexpr std::size_t block_bytes = 128 << 10;
    std::size_t size = partial_statement_.size();
    buffer.resize(std::max(buffer.size(), size));
    partial_statement_.copy(buffer.data(), size);
    std::size_t complete_bytes = 0;
    while (complete_bytes == 0) {
      if (size > max_line_bytes) throw InputError("{}: a line is over the limit of {} bytes", name_, max_line_bytes);
      const std::size_t count = std::min(unread_bytes_, std::max(block_bytes, size));
      buffer.resize(std::max(buffer.size(), size + count));
      if (!stream_.read(buffer.data() + size, static_cast<std::streamsize>(count))) {
        throw InputError("{}: cannot be read to its end", name_);
      }
      size += count;
      unread_bytes_ -= count;
      complete_bytes = unread_bytes_ == 0 ? size : find_last_statement_end({buffer.data(), size});
    }
    partial_statement_.assign(buffer, complete_bytes, size - complete_bytes);
    const std::string_view text(buffer.data(), complete_bytes);
    return std::exchange(is_first_, false) ? strip_byte_order_mark(text, name_) : text;
  }

 private:
  static std::size_t find_last_statement_end(std::string_view text) {
    // Skip the last byte, which may be the first half of a CRLF.
    for (std::size_t end = text.size() - 1; end > 0;) {
      end = text.find_last_of("\r\n", end - 1);
      if (end == std::string_view::npos) break;
      const std::size_t last = text.find_last_not_of(" \t\f\v\r\n", end);
      if (last == std::string_view::npos || text[last] != '\\') return end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
      end = last;
    }
    return 0;
  }

  std::istream& stream_;
  std::string_view name_;
  std::size_t unread_bytes_ = 0;
  std::string partial_statement_;
  bool is_first_ = true;
};

}  // namespace meshjury::stimuli
