#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/context.h"
#include "stimuli/generation/encodings/feature_space.h"

namespace meshjury::modelling {

struct DecodeRequest {
  static constexpr Setting rows_setting{"rows"};

  std::filesystem::path file;                ///< an .npy array with one row of features per mesh
  std::filesystem::path features_directory;  ///< the output of encode_meshes(); the directory of `file` if empty
  std::filesystem::path output_directory;
  std::vector<double> requested_rows;  ///< the encoded mesh of each row, from 0; all in order if empty
  std::string format = "ply";
  bool are_new = false;  ///< the rows are new shapes, which are numbered and stay registered to the mean
};

struct DecodeResult {
  stimuli::Representation representation = stimuli::Representation::euclidean;
  std::vector<std::filesystem::path> mesh_files;
};

/// Writes one mesh for each row, all or none.
DecodeResult decode_meshes(const DecodeRequest& request, const Context& context);

}  // namespace meshjury::modelling
