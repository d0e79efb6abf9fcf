#include "stimuli/io/gltf/gltf.h"

#include "core/context.h"
#include "tests/fuzz/mesh_target.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace meshjury;
  return test::fuzz_mesh_parser(data, size, [](const std::string& bytes) {
    // Decoding images would test stb, not this reader.
    return stimuli::parse_gltf(bytes, "absent/fuzz", stimuli::TextureLoading::skip, Context());
  });
}
