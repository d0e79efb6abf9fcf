#include "stimuli/io/gltf/gltf_hasher.h"

#include <algorithm>

#include "core/error.h"
#include "core/hash.h"

namespace meshjury::stimuli {
namespace {

/// The longest valid chain is mesh, material, texture, image, buffer view. The limit bounds the recursion.
constexpr int max_gltf_reference_depth = 8;

/// Returns the top-level list that the index in member `key` of the object `parent_key` refers to, or null.
const char* find_referenced_list(std::string_view parent_key, std::string_view key) {
  if (parent_key == "attributes" || parent_key == "targets") return "accessors";
  if (key == "index" && parent_key.ends_with("Texture")) return "textures";
  if (key == "indices" || key == "input" || key == "output" || key == "inverseBindMatrices") return "accessors";
  if (key == "sampler" && parent_key == "textures") return "samplers";
  if (key == "source") return "images";
  if (key == "bufferView") return "bufferViews";
  if (key == "material") return "materials";
  if (key == "mesh") return "meshes";
  return nullptr;
}

}  // namespace

std::uint64_t GltfHasher::hash_member(std::string_view key, const Json& value) {
  if (value.is_number()) return combine_number_hash(0, value.get<double>());
  if (value.is_string()) return derive_seed(0, value.get_ref<const std::string&>());
  if (value.is_boolean()) return value.get<bool>() ? 1 : 2;
  std::uint64_t hash = 0;
  if (value.is_array()) {
    for (const Json& item : value) hash = combine_hash(hash, hash_member(key, item));
  } else if (value.is_object()) {
    for (const auto& [name, item] : value.get_ref<const Json::object_t&>()) {
      if (name == "name" || name == "extras") continue;
      const char* list = item.is_number() ? find_referenced_list(key, name) : nullptr;
      hash += derive_seed(list ? hash_entry(list, item) : hash_member(name, item), name);
    }
  }
  return hash;
}

std::uint64_t GltfHasher::hash_entry(const char* list, const Json& index) {
  const Json& entries = get_json_member(document_.get_root(), list);
  if (!entries.is_array() || !index.is_number_unsigned() || index.get<std::uint64_t>() >= entries.size() ||
      reference_depth_ == max_gltf_reference_depth) {
    return hash_member({}, index);
  }
  const Json& entry = entries[index.get<std::size_t>()];
  const auto [cached, is_new] = entry_hashes_.try_emplace(&entry, 0);  // the 0 ends a cycle of references
  if (!is_new) return cached->second;
  ++reference_depth_;
  try {
    cached->second = hash_entry_content(list, index, entry);
  } catch (const InputError&) {
    cached->second = hash_member({}, index);
  } catch (const Json::exception&) {
    cached->second = hash_member({}, index);
  }
  --reference_depth_;
  return cached->second;
}

std::uint64_t GltfHasher::hash_entry_content(std::string_view list, const Json& index, const Json& entry) {
  if (list == "accessors") return hash_accessor(entry);
  if (list == "images") return hash_image(entry);
  if (list == "bufferViews") return hash_rows(document_.get_buffer_view_bytes(index), 1, 1);
  return hash_member(list, entry);
}

// Hashes the stored bytes, which is several times as fast as decoding them.
std::uint64_t GltfHasher::hash_accessor(const Json& accessor) {
  static const std::map<std::string, std::size_t> component_counts{{"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4},
                                                                   {"MAT2", 4}, {"MAT3", 9}, {"MAT4", 16}};
  const std::size_t count = get_unsigned_integer(accessor, "count");
  const std::uint64_t hash = combine_hash(count, hash_member("sparse", get_json_member(accessor, "sparse")));
  const Json& view = get_json_member(accessor, "bufferView");
  if (view.is_null()) return hash;
  const auto components = component_counts.find(accessor.value("type", ""));
  const std::size_t row_bytes =
      get_scalar_size(get_component_type(accessor)) * (components == component_counts.end() ? 1 : components->second);
  const std::size_t stride =
      std::max(row_bytes, get_unsigned_integer(document_.get_entry("bufferViews", view), "byteStride", 0));
  std::string_view bytes = document_.get_buffer_view_bytes(view);
  bytes.remove_prefix(std::min(bytes.size(), get_unsigned_integer(accessor, "byteOffset", 0)));
  if (count <= bytes.size() / stride) bytes = bytes.substr(0, count * stride);
  return combine_hash(hash, hash_rows(bytes, row_bytes, stride));
}

std::uint64_t GltfHasher::hash_image(const Json& image) {
  const std::string uri = image.value("uri", "");
  if (uri.empty()) return hash_entry("bufferViews", get_json_member(image, "bufferView"));
  const auto [cached, is_new] = uri_hashes_.try_emplace(uri, derive_seed(0, uri));
  if (is_new && textures_ == TextureLoading::decode) {
    if (const std::optional<std::string> bytes = document_.read_uri_content(image))
      cached->second = derive_seed(0, *bytes);
  }
  return cached->second;
}

std::uint64_t GltfHasher::hash_rows(std::string_view bytes, std::size_t row_bytes, std::size_t stride) {
  // Any number of accessors may overlap. Past this budget only a prefix of each is hashed, to keep the time linear.
  constexpr std::size_t max_overlap_factor = 16;
  constexpr std::size_t prefix_bytes = 256;
  if (hashed_byte_count_ > max_overlap_factor * document_.get_loaded_byte_count()) {
    bytes = bytes.substr(0, prefix_bytes);
  }
  hashed_byte_count_ += bytes.size();
  if (stride == row_bytes) return derive_seed(0, bytes);
  std::string packed;
  for (std::size_t start = 0; start < bytes.size(); start += stride) packed += bytes.substr(start, row_bytes);
  return derive_seed(0, packed);
}

}  // namespace meshjury::stimuli
