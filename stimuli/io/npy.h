#pragma once

#include <bit>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace meshjury::stimuli {

/// An array in NumPy's .npy format, versions 1 to 3: floats or integers, in either byte order, row-major or
/// column-major.
class NpyArray {
 public:
  /// Throws InputError, prefixed with `name`, if `bytes` has another format or is truncated.
  NpyArray(std::string bytes, std::string name);

  [[nodiscard]] const std::vector<std::size_t>& get_shape() const { return shape_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Returns `count` values from the row-major index `first`. Throws InputError if one is non-finite or exceeds
  /// max_coordinate.
  [[nodiscard]] std::vector<double> read_values(std::size_t first, std::size_t count) const;

  /// Throws InputError if any value is non-finite or exceeds max_coordinate.
  void require_finite() const;

 private:
  void read_header();
  [[nodiscard]] double load_value(std::size_t storage_index) const;
  [[nodiscard]] double load_finite_value(std::size_t index) const;
  [[nodiscard]] std::size_t compute_column_major_index(std::size_t index) const;

  std::string bytes_;
  std::string name_;
  std::size_t data_start_ = 0;
  std::vector<std::size_t> shape_;
  std::size_t size_ = 1;
  char kind_ = 'f';
  std::size_t item_bytes_ = 4;
  std::endian order_ = std::endian::little;
  bool is_column_major_ = false;
};

NpyArray read_npy(const std::filesystem::path& path);

std::string encode_npy(const std::vector<std::size_t>& shape, std::span<const float> values);
std::string encode_npy(const std::vector<std::size_t>& shape, std::span<const double> values);

/// Writes the same bytes as encode_npy(), without copying `values`.
void write_npy(const std::filesystem::path& path, const std::vector<std::size_t>& shape, std::span<const float> values);

/// Formats `shape` as Python does: "(150, 6706, 9)".
std::string format_shape(const std::vector<std::size_t>& shape);

}  // namespace meshjury::stimuli
