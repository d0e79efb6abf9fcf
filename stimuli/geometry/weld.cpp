#include "stimuli/geometry/weld.h"

#include <bit>
#include <limits>

#include "core/memory.h"
#include "core/random.h"

namespace meshjury::stimuli {
namespace {

std::uint64_t hash_position(const Vec3& position) {
  std::uint64_t hash = 0;
  // Adding zero turns -0 into +0, which compares equal to it.
  for (int axis = 0; axis < 3; ++axis)
    hash = Random(hash ^ std::bit_cast<std::uint64_t>(position[axis] + 0.0)).draw_uint64();
  return hash;
}

}  // namespace

std::vector<std::uint32_t> find_first_occurrences(std::span<const Vec3> positions) {
  constexpr std::uint32_t empty_slot = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> slots(std::bit_ceil(2 * positions.size() + 1), empty_slot);
  const std::size_t mask = slots.size() - 1;
  std::vector<std::uint32_t> first(positions.size());
  // Hash in a separate pass, so that the processor can overlap the cache misses of several slots.
  for (std::size_t v = 0; v < positions.size(); ++v)
    first[v] = static_cast<std::uint32_t>(hash_position(positions[v]) & mask);
  for (std::uint32_t vertex = 0; vertex < positions.size(); ++vertex) {
    __builtin_prefetch(&slots[first[std::min<std::size_t>(vertex + 16, first.size() - 1)]]);
    std::size_t slot = first[vertex];
    while (slots[slot] != empty_slot && positions[slots[slot]] != positions[vertex]) slot = (slot + 1) & mask;
    if (slots[slot] == empty_slot) slots[slot] = vertex;
    first[vertex] = slots[slot];
  }
  return first;
}

WeldedMesh weld_mesh(const Mesh& mesh) {
  WeldedMesh welded{.vertex_map = find_first_occurrences(mesh.positions)};
  reserve_huge_pages(welded.mesh.positions, mesh.positions.size());
  reserve_huge_pages(welded.mesh.triangles, mesh.triangles.size());
  for (std::uint32_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
    if (welded.vertex_map[vertex] == vertex) {
      welded.vertex_map[vertex] = static_cast<std::uint32_t>(welded.mesh.positions.size());
      welded.mesh.positions.push_back(mesh.positions[vertex]);
    } else {
      welded.vertex_map[vertex] = welded.vertex_map[welded.vertex_map[vertex]];
    }
  }
  welded.mesh.triangles = mesh.triangles;
  if (welded.mesh.positions.size() == mesh.positions.size()) return welded;
  for (Triangle& triangle : welded.mesh.triangles) {
    for (std::uint32_t& corner : triangle) corner = welded.vertex_map[corner];
  }
  return welded;
}

void copy_positions(const WeldedMesh& welded, Mesh& mesh) {
  for (std::size_t v = 0; v < mesh.positions.size(); ++v)
    mesh.positions[v] = welded.mesh.positions[welded.vertex_map[v]];
}

}  // namespace meshjury::stimuli
