#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>

#include "core/error.h"
#include "stimuli/geometry/defects.h"
#include "stimuli/io/ply/ply.h"
#include "tests/stimuli/mesh_invariants.h"

namespace meshjury::test {

/// `parse` must either throw InputError or return a valid mesh whose defects can be counted and that survives a PLY
/// round trip.
template <typename Parse>
int fuzz_mesh_parser(const std::uint8_t* data, std::size_t size, const Parse& parse) {
  stimuli::Mesh mesh;
  try {
    mesh = parse(std::string(data, data + size));
  } catch (const InputError&) {
    return 0;
  }
  if (!satisfies_mesh_invariants(mesh)) std::abort();
  if (mesh.positions.size() > 100'000) return 0;
  stimuli::count_defects(mesh);
  std::istringstream written(stimuli::encode_ply(mesh, "fuzz").back().bytes);
  const stimuli::Mesh copy = stimuli::parse_ply(written, "copy");
  if (copy.positions != mesh.positions || copy.triangles != mesh.triangles) std::abort();
  return 0;
}

}  // namespace meshjury::test
