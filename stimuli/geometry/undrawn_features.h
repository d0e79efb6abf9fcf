#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace meshjury::stimuli {

enum class UndrawnCause {
  unsupported,  ///< the renderer does not draw it, and the protocol did not ask for that
  overridden,   ///< a viewing condition replaces it
  unused        ///< an attribute that converters add and remove freely, so its absence is not a difference
};

struct UndrawnFeature {
  std::uint64_t hash = 0;  ///< of its content; comparable only within one process
  UndrawnCause cause = UndrawnCause::unsupported;

  bool operator==(const UndrawnFeature&) const = default;
};

/// The content of a mesh's files that does not reach the image, keyed by the name that messages use.
using UndrawnFeatures = std::map<std::string, UndrawnFeature, std::less<>>;

/// Names that more than one reader uses.
namespace feature_names {
constexpr std::string_view additional_uvs = "additional UV sets";
constexpr std::string_view emissive_color = "emissive colour";
constexpr std::string_view emissive_map = "emissive map";
constexpr std::string_view face_alpha = "face alpha";
constexpr std::string_view lines = "lines";
constexpr std::string_view metallic_factor = "metallic factor";
constexpr std::string_view normal_map = "normal map";
constexpr std::string_view points = "points";
constexpr std::string_view roughness_factor = "roughness factor";
constexpr std::string_view texture_alpha = "texture alpha";
constexpr std::string_view transparency = "transparency";
constexpr std::string_view vertex_alpha = "vertex alpha";
}  // namespace feature_names

/// Returns an order-dependent hash of `hash` and `value`. It is cheap enough to call for each vertex.
constexpr std::uint64_t combine_hash(std::uint64_t hash, std::uint64_t value) {
  const std::uint64_t product = (std::rotl(hash, 23) + value + 1) * 0x9E37'79B9'7F4A'7C15;
  return product ^ (product >> 29);
}

/// As combine_hash(), with -0 equal to 0.
inline std::uint64_t combine_number_hash(std::uint64_t hash, double value) {
  return combine_hash(hash, std::rotl(std::bit_cast<std::uint64_t>(value + 0.0), 32));
}

/// Adds `hash` to the feature called `name`. The result is independent of the order of the calls.
void add_undrawn_feature(UndrawnFeatures& features, std::string_view name, std::uint64_t hash,
                         UndrawnCause cause = UndrawnCause::unsupported);

/// Adds each of `source` to `features`. `owner_index` distinguishes equal content in different materials.
void merge_undrawn_features(UndrawnFeatures& features, const UndrawnFeatures& source, std::uint64_t owner_index);

/// Returns the sorted names of the features that have this `cause`.
std::vector<std::string> list_feature_names(const UndrawnFeatures& features, UndrawnCause cause);

}  // namespace meshjury::stimuli
