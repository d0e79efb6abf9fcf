#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

namespace meshjury::stimuli {

enum class ScalarType { int8, uint8, int16, uint16, int32, uint32, float32, float64 };

inline std::size_t get_scalar_size(ScalarType type) {
  static constexpr std::array<std::size_t, 8> sizes{1, 1, 2, 2, 4, 4, 4, 8};
  return sizes[static_cast<std::size_t>(type)];
}

/// Returns whether a count or index of any numeric type is in [0, end). Returns false for NaN.
inline bool is_index_below(double value, std::size_t end) { return value >= 0 && value < static_cast<double>(end); }

/// Returns the stored value that represents 1 in a colour or other normalised number.
inline double get_full_scale(ScalarType type) {
  static constexpr std::array<double, 8> scales{127, 255, 32767, 65535, 2147483647, 4294967295, 1, 1};
  return scales[static_cast<std::size_t>(type)];
}

template <typename Number>
Number load_bytes(const char* bytes, std::endian order = std::endian::little) {
  Number value{};
  if (order == std::endian::native) {
    std::memcpy(&value, bytes, sizeof value);
  } else {
    std::reverse_copy(bytes, bytes + sizeof value, reinterpret_cast<char*>(&value));
  }
  return value;
}

[[gnu::always_inline]] inline double load_scalar(ScalarType type, const char* bytes,
                                                 std::endian order = std::endian::little) {
  switch (type) {
    case ScalarType::int8:
      return load_bytes<std::int8_t>(bytes);
    case ScalarType::uint8:
      return load_bytes<std::uint8_t>(bytes);
    case ScalarType::int16:
      return load_bytes<std::int16_t>(bytes, order);
    case ScalarType::uint16:
      return load_bytes<std::uint16_t>(bytes, order);
    case ScalarType::int32:
      return load_bytes<std::int32_t>(bytes, order);
    case ScalarType::uint32:
      return load_bytes<std::uint32_t>(bytes, order);
    case ScalarType::float32:
      return load_bytes<float>(bytes, order);
    default:
      return load_bytes<double>(bytes, order);
  }
}

/// Stores `value` in little-endian byte order.
template <typename Number>
void store_bytes(char* bytes, Number value) {
  std::memcpy(bytes, &value, sizeof value);
  if (std::endian::native == std::endian::big) std::reverse(bytes, bytes + sizeof value);
}

template <typename Number>
void append_bytes(std::string& bytes, Number value) {
  bytes.resize(bytes.size() + sizeof value);
  store_bytes(&bytes[bytes.size() - sizeof value], value);
}

}  // namespace meshjury::stimuli
