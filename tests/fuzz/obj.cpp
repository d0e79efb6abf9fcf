#include "stimuli/io/obj/obj.h"

#include "core/context.h"
#include "tests/fuzz/mesh_target.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace meshjury;
  return test::fuzz_mesh_parser(data, size, [](const std::string& bytes) {
    std::istringstream stream(bytes);
    stimuli::ObjContents contents = stimuli::parse_obj(stream, "fuzz", Context());
    contents.mesh.materials.resize(contents.material_names.size());
    stimuli::scan_obj_libraries(stream, "fuzz");
    return contents.mesh;
  });
}
