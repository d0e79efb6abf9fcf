#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "stimuli/io/common/polygons.h"
#include "stimuli/io/ply/ply_header.h"

// The texture mapping that Artec's scanners write as the elements multi_texture_vertex (tx, u, v) and
// multi_texture_face (tx, tn, texture_vertex_indices). `tn` is a face index and `tx` an image index. v counts from the
// top of the image. The file does not name the images: those of NAME.ply are NAME_0.png, NAME_1.png and so on.

namespace meshjury::stimuli {

constexpr std::size_t max_scanner_images = 256;

/// Whether the header has both elements, and no other texture coordinates.
bool has_scanner_texture(const PlyHeader& header);

/// Returns the images of the file at `path`, from index 0 up to the first that is missing.
std::vector<std::filesystem::path> find_scanner_images(const std::filesystem::path& path);

struct ScannerTexture {
  struct Face {
    std::uint32_t face_index = 0;
    std::uint32_t image_index = 0;  ///< below max_scanner_images
    std::uint32_t corner_count = 0;
  };

  std::vector<glm::vec2> uvs;  ///< with v counted from the bottom
  std::vector<Face> faces;
  std::vector<std::uint32_t> uv_indices;  ///< of the corners of `faces`, each below uvs.size()
};

/// Sets mesh.corner_uvs, and mesh.triangle_materials to image indices, or to max_materials for an unmapped face. The
/// polygons must still be fans. Throws InputError, without a file name, if a face does not match the mesh.
void apply_scanner_texture(const ScannerTexture& texture, std::span<const Polygon> polygons, Mesh& mesh);

}  // namespace meshjury::stimuli
