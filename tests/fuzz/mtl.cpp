#include "stimuli/io/obj/obj.h"
#include "tests/fuzz/mesh_target.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace meshjury;
  return test::fuzz_mesh_parser(data, size, [](const std::string& bytes) {
    stimuli::Mesh mesh;
    for (const stimuli::MtlMaterial& entry : stimuli::parse_mtl(bytes, "fuzz")) {
      mesh.materials.push_back(entry.material);
      mesh.positions.emplace_back((entry.uv_scale + entry.uv_offset) / 4.0F, 0);  // stays within the limit
      mesh.vertex_colors.push_back(entry.material.color);
    }
    return mesh;
  });
}
