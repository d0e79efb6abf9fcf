#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "stimuli/io/common/texture_loading.h"
#include "stimuli/io/gltf/gltf_document.h"

namespace meshjury::stimuli {

/// Hashes parts of a glTF document together with the data that they refer to. Indices, names, extras and the order of
/// keys do not affect a hash. A broken reference is hashed as its index, since the part is not needed for drawing.
class GltfHasher {
 public:
  /// With Textures::skip, an image with a URI is hashed as that URI.
  GltfHasher(GltfDocument& document, TextureLoading textures) : document_(document), textures_(textures) {}

  /// Returns the hash of `value`, which is the member `key` of some object. The key tells what an index refers to.
  std::uint64_t hash_member(std::string_view key, const Json& value);

  /// Returns the hash of an entry of a top-level list such as "accessors".
  std::uint64_t hash_entry(const char* list, const Json& index);

  /// Whether `entry`, which is part of a top-level list, has contributed to any hash.
  [[nodiscard]] bool is_hashed(const Json& entry) const { return entry_hashes_.contains(&entry); }

 private:
  std::uint64_t hash_entry_content(std::string_view list, const Json& index, const Json& entry);
  std::uint64_t hash_accessor(const Json& accessor);
  std::uint64_t hash_image(const Json& image);
  std::uint64_t hash_rows(std::string_view bytes, std::size_t row_bytes, std::size_t stride);

  GltfDocument& document_;
  TextureLoading textures_;
  std::map<const Json*, std::uint64_t> entry_hashes_;
  std::map<std::string, std::uint64_t> uri_hashes_;
  int reference_depth_ = 0;
  std::size_t hashed_byte_count_ = 0;
};

}  // namespace meshjury::stimuli
