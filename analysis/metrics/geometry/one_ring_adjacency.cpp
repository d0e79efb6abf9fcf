#include "analysis/metrics/geometry/one_ring_adjacency.h"

#include <algorithm>
#include <numeric>

namespace meshjury::metrics {
namespace {

/// A face at a vertex, with the corners before and after that vertex.
struct Wedge {
  std::uint32_t face, before, after;
};

/// Sorts the faces around a vertex so that each begins at the corner where the previous one ended, where possible.
class FanSorter {
 public:
  void sort_fan(std::span<Wedge> fan) {
    if (fan.empty()) return;
    wedges_.assign(fan.begin(), fan.end());
    const std::uint32_t last_face = fan.back().face;
    link_wedges();
    std::size_t sorted_count = 0;
    const auto append_chain = [&](std::uint32_t i) {
      for (; i != no_index && !links_[i].is_sorted; i = links_[i].next) {
        links_[i].is_sorted = true;
        fan[sorted_count++] = wedges_[i];
      }
    };
    std::uint32_t start = wedges_.size() - 1;
    while (wedges_[start].face != last_face) --start;
    append_chain(start);
    for (std::uint32_t i = 0; sorted_count < fan.size() && i < fan.size(); ++i) {
      if (!links_[i].has_previous) append_chain(i);
    }
    for (std::uint32_t i = 0; sorted_count < fan.size(); ++i) append_chain(i);
  }

 private:
  struct Link {
    std::uint32_t next = no_index;
    std::uint32_t claimed_count =
        0;  ///< in a large fan, the number of wedges with this one's start corner that are already linked
    bool has_previous = false;
    bool is_sorted = false;
  };

  void link_wedges() {
    const std::uint32_t count = wedges_.size();
    links_.assign(count, {});
    const bool is_large = count > 16;
    if (is_large) std::ranges::sort(wedges_, {}, [](const Wedge& w) { return std::pair(w.before, w.face); });
    for (std::uint32_t i = 0; i < count; ++i) {
      const std::uint32_t corner = wedges_[i].after;
      std::uint32_t next = count;
      if (is_large) {
        next = std::ranges::lower_bound(wedges_, corner, {}, &Wedge::before) - wedges_.begin();
        if (next < count && wedges_[next].before == corner) next += links_[next].claimed_count++;
      } else {
        for (std::uint32_t j = count; j-- > 0;)
          next = (wedges_[j].before == corner) > links_[j].has_previous ? j : next;
      }
      if (next >= count || wedges_[next].before != corner) continue;
      links_[i].next = next;
      links_[next].has_previous = true;
    }
  }

  std::vector<Wedge> wedges_;
  std::vector<Link> links_;
};

}  // namespace

VertexFaceAdjacency::VertexFaceAdjacency(const Connectivity& connectivity)
    : lists(stimuli::build_vertex_triangles(
          {.positions = std::vector<Vec3>(connectivity.vertex_count), .triangles = connectivity.triangles})) {}

OneRingAdjacency::OneRingAdjacency(const Connectivity& connectivity) : starts(connectivity.vertex_count + 1) {
  const stimuli::Adjacency& vertex_faces = get_vertex_faces(connectivity);
  std::vector<Wedge> wedges(vertex_faces.items.size());
  const auto get_fan = [&](std::size_t v) {
    return std::span(wedges).subspan(vertex_faces.starts[v], vertex_faces[v].size());
  };
  parallel_for_chunks(connectivity.vertex_count, default_chunk_size, [&](std::size_t begin, std::size_t end) {
    FanSorter sorter;
    for (std::uint32_t v = begin; v < end; ++v) {
      const std::span<Wedge> fan = get_fan(v);
      std::ranges::transform(vertex_faces[v], fan.begin(), [&](std::uint32_t face) {
        const Triangle& triangle = connectivity.triangles[face];
        const int corner = stimuli::find_corner_index(triangle, v);
        return Wedge{face, triangle[(corner + 2) % 3], triangle[(corner + 1) % 3]};
      });
      sorter.sort_fan(fan);
      for (std::size_t i = 0; i < fan.size(); ++i) {
        starts[v + 1] += fan[i].after == fan[i + 1 < fan.size() ? i + 1 : 0].before ? 1 : 2;
      }
    }
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  ends.resize(starts.back());
  incident_faces.resize(starts.back());
  parallel_for(connectivity.vertex_count, [&](std::size_t v) {
    const std::span<const Wedge> fan = get_fan(v);
    std::uint32_t halfedge = starts[v];
    for (std::size_t i = 0; i < fan.size(); ++i) {
      const Wedge& previous = i > 0 ? fan[i - 1] : fan.back();
      ends[halfedge] = fan[i].before;
      incident_faces[halfedge++] = {previous.after == fan[i].before ? previous.face : no_index, fan[i].face};
      if (fan[i].after == fan[i + 1 < fan.size() ? i + 1 : 0].before) continue;
      ends[halfedge] = fan[i].after;
      incident_faces[halfedge++] = {fan[i].face, no_index};
    }
  });
}

}  // namespace meshjury::metrics
