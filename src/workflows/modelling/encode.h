#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "core/context.h"
#include "stimuli/generation/encodings/feature_space.h"

namespace meshjury::modelling {

struct EncodeRequest {
  static constexpr Setting representation_setting{"representation"};

  std::vector<std::filesystem::path> paths;  ///< meshes with one connectivity, or directories of them
  std::string representation;                ///< may be empty if `existing_features` is given
  std::filesystem::path output_directory;
  std::filesystem::path existing_features;  ///< an earlier output that supplies the mean and the statistics
};

struct EncodeResult {
  std::filesystem::path features_file;
  stimuli::Representation representation = stimuli::Representation::euclidean;
  std::vector<std::size_t> shape;  ///< meshes, vertices and features per vertex
};

/// Writes features.npy and the files that decode_meshes() needs, all or none.
EncodeResult encode_meshes(const EncodeRequest& request, const Context& context);

}  // namespace meshjury::modelling
