#pragma once

// Readers for the text and binary encodings of the data after a PLY header.

#include <cmath>
#include <istream>
#include <string>

#include "core/error.h"
#include "stimuli/io/common/sidecar_files.h"
#include "stimuli/io/common/text_cursor.h"
#include "stimuli/io/ply/ply_header.h"

namespace meshjury::stimuli {

class PlyTextValues {
 public:
  PlyTextValues(std::istream& stream, const PlyHeader& header)
      : cursor_(read_byte_range(stream, header.header_bytes, header.file_bytes - header.header_bytes, text_)) {}

  [[gnu::always_inline]] double read_value(ScalarType type) {
    cursor_.find_word();
    const double value = cursor_.read_any_number();
    // Scripts often write 3 as 3.000000.
    if (type < ScalarType::float32 && value != std::floor(value)) cursor_.throw_unexpected_word("an integer");
    return value;
  }

  template <typename ConsumeRow>
  static std::size_t consume_rows(std::size_t /*size*/, std::size_t /*max_count*/, const ConsumeRow& /*take*/) {
    return 0;
  }

  bool has_trailing_data() { return cursor_.find_word(); }
  [[noreturn]] void throw_error(const std::string& cause) const { cursor_.throw_error(cause); }

 private:
  std::string text_;
  TextCursor cursor_;
};

/// Reads through a buffer that fits in the CPU cache.
class PlyBinaryValues {
 public:
  PlyBinaryValues(std::istream& stream, const PlyHeader& header, std::string_view name)
      : stream_(stream), name_(name), order_(*header.byte_order), bytes_read_(header.header_bytes) {}

  [[gnu::always_inline]] double read_value(ScalarType type) {
    const std::size_t size = get_scalar_size(type);
    if (static_cast<std::size_t>(end_ - cursor_position_) < size && refill_buffer() < size)
      throw_error("the file ends before all its data");
    cursor_position_ += size;
    return load_scalar(type, cursor_position_ - size, order_);
  }

  /// Passes up to `max_count` rows of `size` little-endian bytes to `consume_row` until it returns false. Returns the
  /// number of rows consumed.
  template <typename ConsumeRow>
  std::size_t consume_rows(std::size_t size, std::size_t max_count, const ConsumeRow& consume_row) {
    std::size_t consumed_count = 0;
    if (order_ != std::endian::little) return 0;
    while (consumed_count < max_count &&
           (static_cast<std::size_t>(end_ - cursor_position_) >= size || refill_buffer() >= size)) {
      const char* const rows = cursor_position_;
      const std::size_t available_count =
          std::min(max_count - consumed_count, static_cast<std::size_t>(end_ - cursor_position_) / size);
      std::size_t row = 0;
      while (row < available_count && consume_row(rows + row * size)) ++row;
      cursor_position_ += row * size;
      consumed_count += row;
      if (row < available_count) break;
    }
    return consumed_count;
  }

  /// Line endings and padding do not count as trailing data.
  bool has_trailing_data() {
    return refill_buffer() > 0 &&
           std::any_of(cursor_position_, end_, [](char c) { return c != '\n' && c != '\r' && c != ' ' && c != 0; });
  }

  [[noreturn]] void throw_error(const std::string& cause) const {
    throw InputError("{}: byte {}: {}", name_, bytes_read_ - (end_ - cursor_position_), cause);
  }

 private:
  std::size_t refill_buffer() {
    const std::size_t retained_bytes = end_ - cursor_position_;
    std::memmove(buffer_.data(), cursor_position_, retained_bytes);
    const std::size_t count =
        stream_.read(buffer_.data() + retained_bytes, static_cast<std::streamsize>(buffer_.size() - retained_bytes))
            .gcount();
    bytes_read_ += count;
    cursor_position_ = buffer_.data();
    end_ = cursor_position_ + retained_bytes + count;
    return retained_bytes + count;
  }

  std::istream& stream_;
  std::string_view name_;
  std::endian order_;
  std::size_t bytes_read_;
  std::string buffer_ = std::string(std::size_t{64} << 10, '\0');
  const char* cursor_position_ = buffer_.data();
  const char* end_ = cursor_position_;
};

}  // namespace meshjury::stimuli
