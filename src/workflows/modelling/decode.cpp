#include "src/workflows/modelling/decode.h"

#include <cmath>
#include <cstddef>
#include <format>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/context.h"
#include "core/error.h"
#include "core/files.h"
#include "core/shortest_number.h"
#include "core/staged_directory.h"
#include "core/text.h"
#include "src/workflows/modelling/feature_index.h"
#include "stimuli/generation/encodings/feature_files.h"
#include "stimuli/io/npy.h"
#include "stimuli/representations/reconstruction.h"

namespace meshjury::modelling {

namespace {

std::size_t count_feature_rows(const stimuli::NpyArray& array, const stimuli::FeatureSpace& space,
                               const fs::path& file) {
  using Shape = std::vector<std::size_t>;
  const std::size_t row_count = array.size() / space.get_feature_count();
  const std::size_t vertex_count = space.get_mean_mesh().positions.size();
  const std::size_t width = stimuli::get_features_per_vertex(space.get_representation());
  for (const Shape& shape : {Shape{row_count, vertex_count, width}, Shape{row_count, space.get_feature_count()},
                             Shape{vertex_count, width}, Shape{space.get_feature_count()}}) {
    if (array.get_shape() == shape && row_count > 0) return row_count;
  }
  throw InputError("{}: has the shape {}, but {} on these meshes needs (meshes, {}, {})", file.string(),
                   stimuli::format_shape(array.get_shape()),
                   stimuli::get_representation_name(space.get_representation()), vertex_count, width);
}

// Returns the index of the encoded mesh that each row corresponds to, or an empty list if the rows are new shapes.
std::vector<std::size_t> map_rows_to_source_meshes(const std::vector<double>& requested_rows, std::size_t row_count,
                                                   std::size_t encoded_count, const Context& context) {
  const std::string setting_name = context.get_setting_name(DecodeRequest::rows_setting);
  if (!requested_rows.empty() && requested_rows.size() != row_count)
    throw InputError("{} lists {}, but the array has {}", setting_name, requested_rows.size(),
                     format_count(row_count, "row"));
  std::vector<std::size_t> origins;
  std::set<double> seen;
  for (const double row : requested_rows) {
    if (row < 0 || row >= static_cast<double>(encoded_count) || row != std::floor(row) || !seen.insert(row).second) {
      throw InputError("{}: {} is repeated, or is not a row from 0 to {}", setting_name, format_shortest(row),
                       encoded_count - 1);
    }
    origins.push_back(static_cast<std::size_t>(row));
  }
  while (row_count == encoded_count && origins.size() < row_count) origins.push_back(origins.size());
  if (origins.empty()) {
    context.report_warning(std::format(
        "the array has {} for {}, so they are numbered and stay registered to the mean; {} says which "
        "meshes they are",
        format_count(row_count, "row"), format_count(encoded_count, "encoded mesh", "encoded meshes"), setting_name));
  }
  return origins;
}

}  // namespace

DecodeResult decode_meshes(const DecodeRequest& request, const Context& context) {
  fs::path directory = request.features_directory;
  if (directory.empty()) directory = request.file.has_parent_path() ? request.file.parent_path() : ".";

  const stimuli::NpyArray array = stimuli::read_npy(request.file);
  const FeatureIndex index = read_feature_index(directory);
  const auto space = stimuli::read_feature_space(directory, index.representation, context);
  const std::size_t row_count = count_feature_rows(array, *space, request.file);
  const std::vector<std::size_t> origins =
      request.are_new ? std::vector<std::size_t>()
                      : map_rows_to_source_meshes(request.requested_rows, row_count, index.members.size(), context);
  std::vector<stimuli::DecodedRow> plan(row_count);
  std::vector<fs::path> outputs;
  StagedDirectory staged(request.output_directory);
  for (std::size_t row = 0; row < row_count; ++row) {
    if (!origins.empty()) plan[row] = {.pose = index.poses[origins[row]], .origin = index.members[origins[row]]};
    const std::string name =
        std::format("{}.{}", origins.empty() ? std::format("{:04}", row) : plan[row].origin.name, request.format);
    plan[row].output = staged.get_path() / name;
    outputs.push_back(request.output_directory / name);
  }
  std::vector<fs::path> inputs = stimuli::list_feature_space_files(directory);
  for (const stimuli::MeshSet::Member& member : index.members) inputs.push_back(member.file);
  stimuli::validate_output_paths(outputs, inputs);
  stimuli::write_decoded_meshes(array, *space, plan, context);
  staged.commit_files();
  return {index.representation, std::move(outputs)};
}

}  // namespace meshjury::modelling
