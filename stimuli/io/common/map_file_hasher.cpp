#include "stimuli/io/common/map_file_hasher.h"

#include "core/error.h"
#include "core/hash.h"
#include "stimuli/io/common/sidecar_files.h"

namespace meshjury::stimuli {

std::uint64_t MapFileHasher::hash_map_file(const std::vector<std::filesystem::path>& directories,
                                           const std::string& name) {
  const auto [entry, is_new] = hashes_.try_emplace({directories, name}, derive_seed(0, name));
  if (!is_new || textures_ == TextureLoading::skip) return entry->second;
  try {
    for (const std::filesystem::path& directory : directories) {
      if (const auto file = find_sidecar_file(directory, name)) return entry->second = derive_seed(1, hash_file(*file));
    }
  } catch (const InputError&) {
    return entry->second;  // the mesh can be drawn without this file
  }
  return entry->second;
}

}  // namespace meshjury::stimuli
