#pragma once

#include <filesystem>
#include <vector>

#include "stimuli/generation/encodings/feature_space.h"
#include "stimuli/generation/encodings/mesh_set.h"

namespace meshjury::modelling {

/// The metadata that `encode` writes for `decode`: the features' representation, and the source of each row.
struct FeatureIndex {
  stimuli::Representation representation = stimuli::Representation::euclidean;
  std::vector<stimuli::MeshSet::Member> members;
  std::vector<stimuli::RigidPose> poses;
};

/// Returns the files that read_feature_index() reads.
std::vector<std::filesystem::path> list_feature_index_files(const std::filesystem::path& directory);

FeatureIndex read_feature_index(const std::filesystem::path& directory);

/// Writes the files to `staged`. The meshes' paths are relative to `directory`, to which the files will be moved.
void write_feature_index(const std::filesystem::path& staged, const std::filesystem::path& directory,
                         const FeatureIndex& index);

}  // namespace meshjury::modelling
