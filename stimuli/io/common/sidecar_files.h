#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stimuli/geometry/mesh.h"
#include "stimuli/io/common/texture_loading.h"

namespace meshjury::stimuli {

/// Throws InputError if the file cannot be read or exceeds max_mesh_file_bytes.
std::ifstream open_mesh_file(const std::filesystem::path& path);

std::size_t get_stream_size(std::istream& stream);

/// Reads `count` bytes at offset `start` into `buffer`, and returns a view of them. The stream must contain that range.
std::string_view read_byte_range(std::istream& stream, std::size_t start, std::size_t count, std::string& buffer);

/// Resolves the file `name` that a mesh in `directory` refers to. Exporters write machine-specific paths, so
/// backslashes are accepted, letter case is ignored, and a missing file is also searched for in `directory` and its
/// "textures" subdirectory.
std::optional<std::filesystem::path> find_sidecar_file(const std::filesystem::path& directory, std::string_view name);

/// Appends `file` unless `files` already contains it.
void add_sidecar_file(std::vector<std::filesystem::path>& files, const std::filesystem::path& file);

/// Decodes, in parallel and each once, the image that each material has in `files`; an empty path is no image.
void decode_textures(Mesh& mesh, const std::vector<std::filesystem::path>& files);

/// One of the files that a writer produces for a mesh. All of them go in one directory.
struct OutputFile {
  std::string name;
  std::string bytes;
};

/// Appends a PNG for each distinct texture, and returns each material's file name, empty if it has no texture.
std::vector<std::string> add_texture_files(const Mesh& mesh, std::string_view prefix, std::vector<OutputFile>& files);

}  // namespace meshjury::stimuli
