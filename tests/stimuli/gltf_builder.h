#pragma once

#include <format>
#include <string>
#include <vector>

#include "core/json.h"
#include "stimuli/io/common/bytes.h"
#include "stimuli/io/image/image_file.h"
#include "tests/helpers/temporary_directory.h"

namespace meshjury::test {

/// Writes glTF files. It starts with one node that places one triangle, which has UVs and one empty material.
class GltfBuilder {
 public:
  GltfBuilder() {
    get_primitive()["attributes"]["POSITION"] = add_accessor("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0});
    get_primitive()["attributes"]["TEXCOORD_0"] = add_accessor("VEC2", {0, 0, 1, 0, 0, 1});
  }

  Json& get_root() { return root_; }
  Json& get_primitive() { return root_["meshes"][0]["primitives"][0]; }
  Json& get_material() { return root_["materials"][0]; }

  /// Returns the accessor's index. `type` is SCALAR or VECn.
  std::size_t add_accessor(const std::string& type, const std::vector<float>& values) {
    const std::size_t index = root_["accessors"].size();
    const std::size_t width = type == "SCALAR" ? 1 : type.back() - '0';
    root_["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", buffer_.size()}, {"byteLength", 4 * values.size()}});
    root_["accessors"].push_back(
        {{"bufferView", index}, {"componentType", 5126}, {"type", type}, {"count", values.size() / width}});
    for (const float value : values) stimuli::append_bytes(buffer_, value);
    return index;
  }

  /// Returns a textureInfo for an image of one pixel.
  Json add_texture(const std::vector<std::uint8_t>& rgba) {
    root_["textures"].push_back({{"source", images_.size()}});
    images_.push_back(stimuli::encode_png({1, 1, rgba}));
    return {{"index", images_.size() - 1}};
  }

  /// Writes `stem`.gltf and its companions, and returns its path.
  fs::path write_files(const TemporaryDirectory& directory, const std::string& stem) {
    root_["buffers"][0] = {{"uri", stem + ".bin"}, {"byteLength", buffer_.size()}};
    directory.create_file(stem + ".bin", buffer_);
    for (std::size_t i = 0; i < images_.size(); ++i) {
      const std::string name = std::format("{}{}.png", stem, i);
      root_["images"][i]["uri"] = name;
      directory.create_file(name, images_[i]);
    }
    return directory.create_file(stem + ".gltf", root_.dump());
  }

 private:
  // All lists exist from the start, so references into one stay valid when another grows.
  Json root_ = Json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
      "meshes": [{"primitives": [{"attributes": {}, "material": 0}]}], "materials": [{}], "accessors": [],
      "bufferViews": [], "buffers": [], "textures": [], "images": []})");
  std::string buffer_;
  std::vector<std::string> images_;
};

}  // namespace meshjury::test
