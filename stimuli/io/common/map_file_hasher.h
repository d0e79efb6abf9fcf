#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "stimuli/io/common/texture_loading.h"

namespace meshjury::stimuli {

/// Hashes the image files that a mesh names and that are not drawn, each once and without decoding it.
class MapFileHasher {
 public:
  explicit MapFileHasher(TextureLoading textures) : textures_(textures) {}

  /// Returns a hash of the file that find_sidecar_file() finds in the first of `directories` that has it. With
  /// Textures::skip, or if the file is missing or unreadable, returns a hash of `name`.
  std::uint64_t hash_map_file(const std::vector<std::filesystem::path>& directories, const std::string& name);

 private:
  TextureLoading textures_;
  std::map<std::pair<std::vector<std::filesystem::path>, std::string>, std::uint64_t> hashes_;
};

}  // namespace meshjury::stimuli
