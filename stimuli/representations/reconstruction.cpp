#include "stimuli/representations/reconstruction.h"

#include <tbb/parallel_for.h>

#include "core/context.h"
#include "core/error.h"
#include "stimuli/generation/mesh_source.h"
#include "stimuli/io/mesh_file.h"

namespace meshjury::stimuli {

Mesh replace_positions(Mesh original, std::vector<Vec3> positions) {
  original.positions = std::move(positions);
  original.corner_normals = {};
  return original;
}

void write_decoded_meshes(const NpyArray& array, const FeatureSpace& space, std::span<const DecodedRow> rows,
                          const Context& context) try {
  for (const DecodedRow& row : rows) {
    if (row.origin.has_appearance && !std::filesystem::exists(row.origin.file)) {
      throw InputError("{}: does not exist, but its colours and textures are needed; correct its path in features.json",
                       row.origin.file.string());
    }
  }
  ProgressTask progress(context, "Decoding", rows.size());
  tbb::parallel_for(std::size_t{0}, rows.size(), [&](std::size_t i) {
    const DecodedRow& row = rows[i];
    Mesh mesh = row.origin.has_appearance ? load_mesh({.file = row.origin.file}, context) : space.get_mean_mesh();
    require_same_connectivity(mesh, row.origin.file.string(), space.get_mean_mesh(), "the encoded mean");
    write_mesh(row.output,
               replace_positions(std::move(mesh), space.decode_features(array.read_values(i * space.get_feature_count(),
                                                                                          space.get_feature_count()),
                                                                        row.pose)),
               context);
    progress.complete_step();
  });
} catch (const InputError&) {
  array.require_finite();  // reports the first invalid number, regardless of which thread failed
  throw;
}

}  // namespace meshjury::stimuli
