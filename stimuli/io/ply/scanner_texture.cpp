#include "stimuli/io/ply/scanner_texture.h"

#include <algorithm>
#include <format>

#include "core/error.h"
#include "stimuli/io/common/sidecar_files.h"
#include "stimuli/io/ply/ply_slots.h"

namespace meshjury::stimuli {

bool has_scanner_texture(const PlyHeader& header) {
  const auto has_property = [&](std::string_view element, ply::Slot slot) {
    return ply::has_property(header, element, slot);
  };
  const auto is_unique = [&](std::string_view element) {
    return std::ranges::count(header.elements, element, &PlyElement::name) == 1;
  };
  return is_unique("multi_texture_vertex") && has_property("multi_texture_vertex", ply::u) &&
         has_property("multi_texture_vertex", ply::v) && has_property("multi_texture_face", ply::uv_indices) &&
         !has_property("vertex", ply::u) && !has_property("face", ply::corner_uvs) &&
         !has_property("face", ply::material) && !has_property("tristrips", ply::corners);
}

std::vector<std::filesystem::path> find_scanner_images(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> images;
  for (std::size_t index = 0; index < max_scanner_images && images.size() == index; ++index) {
    for (const std::string_view extension : {"png", "jpg", "jpeg", "bmp", "tga"}) {
      const auto image =
          find_sidecar_file(path.parent_path(), std::format("{}_{}.{}", path.stem().string(), index, extension));
      if (!image) continue;
      images.push_back(*image);
      break;
    }
  }
  return images;
}

void apply_scanner_texture(const ScannerTexture& texture, std::span<const Polygon> polygons, Mesh& mesh) {
  std::vector<std::uint32_t> first_triangles{0};  // of each face, and then the triangle count
  for (auto polygon = polygons.begin(); first_triangles.back() < mesh.triangles.size();) {
    const bool is_polygon = polygon != polygons.end() && polygon->first_triangle == first_triangles.back();
    first_triangles.push_back(first_triangles.back() + (is_polygon ? (polygon++)->corner_count - 2 : 1));
  }
  mesh.corner_uvs.assign(3 * mesh.triangles.size(), glm::vec2(0));
  mesh.triangle_materials.assign(mesh.triangles.size(), max_materials);
  std::span<const std::uint32_t> indices = texture.uv_indices;
  for (const ScannerTexture::Face& face : texture.faces) {
    if (face.face_index >= first_triangles.size() - 1) {
      throw InputError("multi_texture_face: tn is {}, but the face count is {}", face.face_index,
                       first_triangles.size() - 1);
    }
    const std::size_t first = first_triangles[face.face_index];
    const std::size_t triangle_count = first_triangles[face.face_index + 1] - first;
    if (face.corner_count != triangle_count + 2) {
      throw InputError("multi_texture_face: face {} has {} corners, but {} texture_vertex_indices", face.face_index,
                       triangle_count + 2, face.corner_count);
    }
    for (std::size_t i = 0; i < triangle_count; ++i) {
      const Triangle corners{indices[0], indices[i + 1], indices[i + 2]};
      for (std::size_t c = 0; c < 3; ++c) mesh.corner_uvs[3 * (first + i) + c] = texture.uvs[corners[c]];
      mesh.triangle_materials[first + i] = face.image_index;
    }
    indices = indices.subspan(face.corner_count);
  }
}

}  // namespace meshjury::stimuli
