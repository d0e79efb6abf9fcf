#include "stimuli/geometry/image_hash.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/hash.h"

namespace meshjury::stimuli {
namespace {

constexpr auto alpha_channel_mask = std::bit_cast<std::uint32_t>(std::array<std::uint8_t, 4>{0, 0, 0, 255});

std::uint32_t load_pixel(const Image& image, std::size_t index) {
  std::uint32_t pixel = 0;
  std::memcpy(&pixel, &image.rgba[4 * index], sizeof pixel);
  return pixel;
}

std::uint64_t hash_masked_pixels(const Image& image, std::uint32_t mask) {
  const std::size_t pixel_count = image.rgba.size() / 4;
  std::array<std::uint32_t, 4096> chunk{};
  std::uint64_t hash = image.width;
  for (std::size_t first = 0; first < pixel_count; first += chunk.size()) {
    const std::size_t count = std::min(chunk.size(), pixel_count - first);
    for (std::size_t i = 0; i < count; ++i) chunk[i] = load_pixel(image, first + i) & mask;
    hash = derive_seed(hash, {reinterpret_cast<const char*>(chunk.data()), 4 * count});
  }
  return hash;
}

}  // namespace

std::uint64_t hash_color_channels(const Image& image) { return hash_masked_pixels(image, ~alpha_channel_mask); }

std::optional<std::uint64_t> hash_alpha_channel(const Image& image) {
  std::uint32_t common_bits = alpha_channel_mask;
  for (std::size_t i = 0; i < image.rgba.size() / 4; ++i) common_bits &= load_pixel(image, i);
  if (common_bits == alpha_channel_mask) return std::nullopt;
  return hash_masked_pixels(image, alpha_channel_mask);
}

}  // namespace meshjury::stimuli
