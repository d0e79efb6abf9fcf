#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/context.h"
#include "stimuli/geometry/mesh.h"

namespace meshjury::stimuli {

/// Meshes that share a connectivity.
struct MeshSet {
  struct Member {
    std::filesystem::path file;
    std::string name;             ///< the file's stem, made unique within the set
    bool has_appearance = false;  ///< colours, texture coordinates or materials
  };

  std::vector<Member> members;
  std::vector<std::vector<Vec3>> shapes;  ///< one for each member
  std::vector<Triangle> triangles;
};

/// Replaces each directory in `paths` with its mesh files, sorted by name. Throws InputError if a directory has none.
std::vector<std::filesystem::path> expand_mesh_directories(std::span<const std::filesystem::path> paths);

/// Throws InputError, naming the file, if a mesh differs in connectivity from the first.
MeshSet read_mesh_set(std::span<const std::filesystem::path> files, const Context& context);

/// Throws InputError, naming both meshes, unless `mesh` has the vertex count and the triangles of `expected`. A quad
/// may be split along either diagonal, since that depends on where it is concave.
void require_same_connectivity(const Mesh& mesh, std::string_view name, const Mesh& expected,
                               std::string_view expected_name);

/// Returns the path of `file` relative to `directory`. The file name is not resolved even if it is a symlink, so that
/// its sidecar files are found.
std::string make_relative_path(const std::filesystem::path& directory, const std::filesystem::path& file);

/// Applies validate_output_path() to each output, without comparing every output with every input.
void validate_output_paths(std::span<const std::filesystem::path> outputs,
                           std::span<const std::filesystem::path> inputs);

}  // namespace meshjury::stimuli
