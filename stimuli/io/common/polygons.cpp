#include "stimuli/io/common/polygons.h"

#include <algorithm>
#include <format>

#include "stimuli/geometry/normals.h"

namespace meshjury::stimuli {
namespace {

double compute_orientation(const glm::dvec2& a, const glm::dvec2& b, const glm::dvec2& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

// Triangulates in quadratic time. The outline is anticlockwise and may touch itself, as it does around a hole.
class EarClipper {
 public:
  explicit EarClipper(std::vector<glm::dvec2> outline) : outline_(std::move(outline)), links_(outline_.size()) {
    const auto count = static_cast<std::uint32_t>(links_.size());
    for (std::uint32_t i = 0; i < count; ++i) links_[i] = {(i + count - 1) % count, (i + 1) % count};
    for (std::uint32_t i = 0; i < count; ++i) links_[i].is_ear = is_ear(i);
  }

  std::vector<Triangle> triangulate_outline() {
    std::vector<Triangle> result;
    std::uint32_t tip = 0;
    while (result.size() + 2 < links_.size()) {
      tip = find_next_tip(tip);
      const Link link = links_[tip];
      result.push_back({link.previous, tip, link.next});
      links_[link.previous].next = link.next;
      links_[link.next].previous = link.previous;
      for (const std::uint32_t end : {link.previous, link.next}) links_[end].is_ear = is_ear(end);
      tip = links_[link.next].next;
    }
    return result;
  }

 private:
  struct Link {
    std::uint32_t previous = 0;
    std::uint32_t next = 0;
    bool is_ear = false;
  };

  [[nodiscard]] double compute_orientation_at(std::uint32_t i) const {
    return compute_orientation(outline_[links_[i].previous], outline_[i], outline_[links_[i].next]);
  }

  [[nodiscard]] bool is_ear(std::uint32_t tip) const {
    if (compute_orientation_at(tip) <= 0) return false;
    const glm::dvec2& a = outline_[links_[tip].previous];
    const glm::dvec2& b = outline_[tip];
    const glm::dvec2& c = outline_[links_[tip].next];
    for (std::uint32_t i = links_[links_[tip].next].next; i != links_[tip].previous; i = links_[i].next) {
      const glm::dvec2& p = outline_[i];
      if (compute_orientation(a, b, p) < 0 || compute_orientation(b, c, p) < 0 || compute_orientation(c, a, p) < 0 ||
          p == a || p == c)
        continue;
      if (p != b) return false;
      // The outline passes the tip a second time: it must not enter the ear from there.
      for (const std::uint32_t end : {links_[i].previous, links_[i].next}) {
        if (compute_orientation(a, b, outline_[end]) > 0 && compute_orientation(b, c, outline_[end]) > 0) return false;
      }
    }
    return true;
  }

  // An outline that crosses itself or has no area may have no ear; cutting its flattest corner does least harm.
  [[nodiscard]] std::uint32_t find_next_tip(std::uint32_t start) const {
    std::uint32_t flattest = start;
    std::uint32_t i = start;
    do {
      if (links_[i].is_ear) return i;
      if (std::abs(compute_orientation_at(i)) < std::abs(compute_orientation_at(flattest))) flattest = i;
      i = links_[i].next;
    } while (i != start);
    return flattest;
  }

  std::vector<glm::dvec2> outline_;
  std::vector<Link> links_;
};

// Returns the index of a polygon's corner `i` among the corners of its triangle fan.
std::size_t get_fan_corner_index(std::size_t i) { return i < 2 ? i : 3 * (i - 2) + 2; }

template <typename Value>
void rearrange_corners(std::vector<Value>& values, const Polygon& polygon, std::span<const Triangle> ear_triangles) {
  if (values.empty()) return;
  Value* first = &values[3 * std::size_t{polygon.first_triangle}];
  const std::vector<Value> fan(first, first + 3 * ear_triangles.size());
  for (const Triangle& ear_triangle : ear_triangles) {
    for (const std::uint32_t corner : ear_triangle) *first++ = fan[get_fan_corner_index(corner)];
  }
}

void clip_ears(Mesh& mesh, const Polygon& polygon, const Vec3& normal) {
  const Vec3 size = glm::abs(normal);
  const int axis = size.x > size.y && size.x > size.z ? 0 : (size.y > size.z ? 1 : 2);
  std::vector<std::uint32_t> vertices(polygon.corner_count);
  std::vector<glm::dvec2> outline(polygon.corner_count);
  for (std::size_t i = 0; i < polygon.corner_count; ++i) {
    vertices[i] = mesh.triangles[polygon.first_triangle + get_fan_corner_index(i) / 3][get_fan_corner_index(i) % 3];
    const Vec3& position = mesh.positions[vertices[i]];
    outline[i] = {position[(axis + 1) % 3], std::copysign(1.0, normal[axis]) * position[(axis + 2) % 3]};
  }
  const std::vector<Triangle> ear_triangles = EarClipper(std::move(outline)).triangulate_outline();
  for (std::size_t t = 0; t < ear_triangles.size(); ++t) {
    mesh.triangles[polygon.first_triangle + t] = {vertices[ear_triangles[t][0]], vertices[ear_triangles[t][1]],
                                                  vertices[ear_triangles[t][2]]};
  }
  rearrange_corners(mesh.corner_uvs, polygon, ear_triangles);
  rearrange_corners(mesh.corner_normals, polygon, ear_triangles);
}

}  // namespace

std::string format_corner_count_error(std::int64_t corner_count) {
  if (corner_count < 3) return std::format("a face needs three corners or more, and this has {}", corner_count);
  return std::format("a face has {} corners, and the limit is {}", corner_count, max_polygon_corners);
}

void retriangulate_concave_polygons(Mesh& mesh, std::span<const Polygon> polygons) {
  for (const Polygon& polygon : polygons) {
    const std::span<const Triangle> fan(&mesh.triangles[polygon.first_triangle], polygon.corner_count - 2);
    Vec3 normal(0);
    for (const Triangle& triangle : fan) normal += compute_area_normal(mesh, triangle);
    const auto is_front_facing = [&](const Triangle& t) { return glm::dot(compute_area_normal(mesh, t), normal) > 0; };
    if (normal != Vec3(0) && !std::all_of(fan.begin(), fan.end(), is_front_facing)) clip_ears(mesh, polygon, normal);
  }
}

}  // namespace meshjury::stimuli
