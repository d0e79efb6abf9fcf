#include "src/workflows/modelling/encode.h"

#include <format>
#include <string>
#include <vector>

#include <tbb/parallel_invoke.h>

#include "core/context.h"
#include "core/error.h"
#include "core/files.h"
#include "core/staged_directory.h"
#include "core/text.h"
#include "src/workflows/modelling/feature_index.h"
#include "stimuli/generation/encodings/feature_files.h"
#include "stimuli/io/npy.h"

namespace meshjury::modelling {

namespace {

std::vector<fs::path> list_feature_directory_files(const fs::path& directory) {
  std::vector<fs::path> files = stimuli::list_feature_space_files(directory);
  for (const fs::path& file : list_feature_index_files(directory)) files.push_back(file);
  files.push_back(directory / "features.npy");
  return files;
}

stimuli::FeatureSpace encode_in_existing_space(const fs::path& directory, const std::string& representation,
                                               const stimuli::MeshSet& set, stimuli::FeatureRows& rows,
                                               const Context& context) {
  const auto space = stimuli::read_feature_space(directory,
                                                 representation.empty() ? read_feature_index(directory).representation
                                                                        : stimuli::parse_representation(representation),
                                                 context);
  stimuli::require_same_connectivity({.positions = set.shapes[0], .triangles = set.triangles},
                                     set.members[0].file.string(), space->get_mean_mesh(),
                                     std::format("the mean in {}", directory.string()));
  rows = space->encode_shapes(set.shapes);
  return *space;
}

}  // namespace

EncodeResult encode_meshes(const EncodeRequest& request, const Context& context) {
  if (request.representation.empty() && request.existing_features.empty()) {
    throw InputError("{} is required: one of {}", context.get_setting_name(EncodeRequest::representation_setting),
                     join_strings(stimuli::get_representation_names(), ", "));
  }

  std::vector<fs::path> inputs = stimuli::expand_mesh_directories(request.paths);
  stimuli::MeshSet set = stimuli::read_mesh_set(inputs, context);
  if (!request.existing_features.empty()) {
    for (const fs::path& file : list_feature_directory_files(request.existing_features)) inputs.push_back(file);
  }
  stimuli::validate_output_paths(list_feature_directory_files(request.output_directory), inputs);
  stimuli::FeatureRows rows;
  const stimuli::FeatureSpace space =
      request.existing_features.empty()
          ? stimuli::FeatureSpace::fit_to_shapes(stimuli::parse_representation(request.representation), set.triangles,
                                                 set.shapes, set.shapes.size(), rows, context)
          : encode_in_existing_space(request.existing_features, request.representation, set, rows, context);
  const std::vector shape{rows.size(), space.get_mean_mesh().positions.size(),
                          stimuli::get_features_per_vertex(space.get_representation())};
  StagedDirectory staged(request.output_directory);
  const auto write_metadata = [&] {
    set.shapes = {};
    stimuli::write_feature_space(staged.get_path(), space, context);
    write_feature_index(staged.get_path(), request.output_directory,
                        {space.get_representation(), set.members, rows.poses});
  };
  tbb::parallel_invoke([&] { stimuli::write_npy(staged.get_path() / "features.npy", shape, rows.values); },
                       write_metadata);
  context.throw_if_cancelled();
  staged.commit_files();
  return {request.output_directory / "features.npy", space.get_representation(), shape};
}

}  // namespace meshjury::modelling
