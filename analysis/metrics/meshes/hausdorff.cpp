// The Hausdorff distance between two surfaces, by branch and bound over the faces of each. Any point gives a lower
// bound. The distance to one face is convex, so its maximum at the corners of a sub-triangle is an upper bound for that
// sub-triangle.

#include <algorithm>
#include <queue>

#include "analysis/metrics/geometry/closest_point.h"
#include "analysis/metrics/geometry/one_ring_adjacency.h"
#include "analysis/metrics/geometry/sampled_distance.h"
#include "analysis/metrics/geometry/sub_triangles.h"
#include "analysis/metrics/geometry/triangle_coverage.h"
#include "analysis/metrics/meshes/mesh_metric.h"

namespace meshjury::metrics {
namespace {

constexpr double hausdorff_tolerance = 1e-9;  // a fraction of the diagonal of the bounding box of both meshes

class FarthestPointSearch {
 public:
  FarthestPointSearch(const Surface& target, double lower_bound, double tolerance)
      : target_(target),
        tree_(target.get_derived<TriangleBvh>()),
        vertex_faces_(get_vertex_faces(*target.connectivity)),
        max_distance_(lower_bound),
        tolerance_(tolerance) {}

  [[nodiscard]] double get_max_distance() const { return max_distance_; }

  /// `corresponding_face` is a target face that may be a displaced copy of `face`, or no_index.
  void search_face(const Corners& face, std::uint32_t corresponding_face) {
    if (corresponding_face != no_index) {
      const Corners other = target_.get_corners(corresponding_face);
      const double squared_displacement = std::max(
          {compute_square(face[0] - other[0]), compute_square(face[1] - other[1]), compute_square(face[2] - other[2])});
      if (squared_displacement <= compute_square(get_pruning_threshold())) return;
      if (squared_displacement < compute_square(face[0] - target_.get_corners(hint_face_)[0]))
        hint_face_ = corresponding_face;
    }
    add_candidate(face, hint_face_, 0);
    while (!candidates_.empty()) {
      const BoundedTriangle candidate = candidates_.top();
      candidates_.pop();
      if (candidate.bound > get_pruning_threshold()) split_candidate(candidate);
    }
  }

 private:
  struct BoundedTriangle {
    Corners corners;
    double bound = 0;
    int worst_corner = 0;
    std::uint32_t face = 0;  ///< the target face that gives the bound
    int depth = 0;

    bool operator<(const BoundedTriangle& other) const { return bound < other.bound; }
  };

  [[nodiscard]] double get_pruning_threshold() const { return max_distance_ + tolerance_; }
  [[nodiscard]] double compute_face_distance(std::uint32_t face, const Vec3& point) const {
    return find_closest_point_on_face(target_, face, point).distance;
  }

  [[nodiscard]] BoundedTriangle compute_upper_bound(const Corners& corners, std::uint32_t face, int depth) const {
    const std::array distances{compute_face_distance(face, corners[0]), compute_face_distance(face, corners[1]),
                               compute_face_distance(face, corners[2])};
    const auto worst = std::max_element(distances.begin(), distances.end());
    return {corners, *worst, static_cast<int>(worst - distances.begin()), face, depth};
  }

  void add_candidate(const Corners& corners, std::uint32_t hint_face, int depth) {
    const Vec3 centre = (corners[0] + corners[1] + corners[2]) / 3.0;
    const double radius = std::sqrt(std::max({compute_square(corners[0] - centre), compute_square(corners[1] - centre),
                                              compute_square(corners[2] - centre)}));
    const ClosestPoint closest_point = tree_.find_closest_point(
        centre, hint_face,
        get_pruning_threshold() > 1.5 * radius ? get_pruning_threshold() - radius : get_pruning_threshold() / 3);
    hint_face_ = closest_point.face;
    if (closest_point.distance + radius <= get_pruning_threshold() ||
        is_triangle_covered(corners, target_, vertex_faces_, closest_point.face, get_pruning_threshold()))
      return;
    const BoundedTriangle candidate = compute_upper_bound(corners, closest_point.face, depth);
    if (candidate.bound <= get_pruning_threshold()) return;
    max_distance_ = std::max(max_distance_, closest_point.distance);
    candidates_.push(candidate);
  }

  /// Bisection alone would need millions of sub-triangles to follow an edge of the target, so most cuts are made where
  /// the nearest face changes. Any cut preserves correctness, and every fourth is a bisection so that the sub-triangles
  /// shrink.
  void split_candidate(const BoundedTriangle& candidate) {
    const ClosestPoint competitor = tree_.find_closest_point(candidate.corners[candidate.worst_corner], candidate.face);
    max_distance_ = std::max(max_distance_, competitor.distance);
    if (candidate.bound <= get_pruning_threshold() ||
        compute_upper_bound(candidate.corners, competitor.face, 0).bound <= get_pruning_threshold())
      return;
    if (candidate.depth % 4 != 3 && (cut_along_edge(candidate) || cut_between_faces(candidate, competitor.face)))
      return;
    const int apex = find_widest_corner(candidate.corners);
    const Vec3& from = candidate.corners[(apex + 1) % 3];
    const Vec3& to = candidate.corners[(apex + 2) % 3];
    add_candidate({candidate.corners[apex], from, (from + to) / 2.0}, candidate.face, candidate.depth + 1);
    add_candidate({candidate.corners[apex], (from + to) / 2.0, to}, candidate.face, candidate.depth + 1);
  }

  /// Cuts with the plane through an edge of the bounding face and perpendicular to that face, beyond which the worst
  /// corner lies.
  bool cut_along_edge(const BoundedTriangle& candidate) {
    const Corners face = target_.get_corners(candidate.face);
    const Vec3 normal = glm::cross(face[1] - face[0], face[2] - face[0]);
    if (compute_square(normal) == 0) return false;
    for (int edge = 0; edge < 3; ++edge) {
      const Vec3 outward = glm::normalize(glm::cross(face[(edge + 1) % 3] - face[edge], normal));
      if (cut_at_zero_crossing(candidate, [&](const Vec3& point) { return glm::dot(point - face[edge], outward); }))
        return true;
    }
    return false;
  }

  bool cut_between_faces(const BoundedTriangle& candidate, std::uint32_t competitor) {
    return cut_at_zero_crossing(candidate, [&](const Vec3& point) {
      return compute_face_distance(candidate.face, point) - compute_face_distance(competitor, point);
    });
  }

  /// Cuts where `side` is 0, if it is positive at the worst corner and negative at another. Returns whether it cut.
  template <typename Side>
  bool cut_at_zero_crossing(const BoundedTriangle& candidate, const Side& side) {
    const Corners& c = candidate.corners;
    const std::array sides{side(c[0]), side(c[1]), side(c[2])};
    const double margin = tolerance_ / 4;
    if (!(sides[candidate.worst_corner] > margin && std::min({sides[0], sides[1], sides[2]}) < -margin)) return false;
    const auto find_crossing = [&](int from, int to) {
      if (std::abs(sides[to]) <= margin) return c[to];
      std::array ends{c[from], c[to]};
      std::array values{sides[from], sides[to]};
      for (int step = 0;; ++step) {
        const Vec3 point = glm::mix(ends[0], ends[1], values[0] / (values[0] - values[1]));
        const double value = side(point);
        if (std::abs(value) <= margin || step == 12) return point;
        const int replaced = (value > 0) == (values[0] > 0) ? 0 : 1;
        // The Anderson-Bjorck rule, which keeps the far end from stalling the search.
        const double shrink = 1 - value / values[replaced];
        if (step > 0) values[1 - replaced] *= shrink > 0 ? shrink : 0.5;
        ends[replaced] = point;
        values[replaced] = value;
      }
    };
    const auto positive_count = std::ranges::count_if(sides, [&](double value) { return value > margin; });
    const int isolated_corner = positive_count == 1 ? candidate.worst_corner
                                                    : static_cast<int>(std::ranges::min_element(sides) - sides.begin());
    const int next = (isolated_corner + 1) % 3;
    const int last = (isolated_corner + 2) % 3;
    const Vec3 first_cut = find_crossing(isolated_corner, next);
    const Vec3 second_cut = find_crossing(isolated_corner, last);
    add_candidate({c[isolated_corner], first_cut, second_cut}, candidate.face, candidate.depth + 1);
    if (first_cut != c[next]) add_candidate({first_cut, c[next], second_cut}, candidate.face, candidate.depth + 1);
    if (second_cut != c[last]) add_candidate({second_cut, c[next], c[last]}, candidate.face, candidate.depth + 1);
    return true;
  }

  const Surface& target_;
  const TriangleBvh& tree_;
  const stimuli::Adjacency& vertex_faces_;
  double max_distance_;
  double tolerance_;
  std::uint32_t hint_face_ = 0;
  std::priority_queue<BoundedTriangle> candidates_;
};

double compute_hausdorff_tolerance(const SurfacePair& pair) {
  const stimuli::BoundingBox union_box{glm::min(pair.reference.box.low, pair.distorted.box.low),
                                       glm::max(pair.reference.box.high, pair.distorted.box.high)};
  const double rounding_margin = 1e-14 * glm::length(union_box.get_centre());
  return hausdorff_tolerance * union_box.get_diagonal() + rounding_margin;
}

/// Returns the maximum distance, in either direction, found on the faces around each vertex. Vertex distances alone
/// would be zero for a simplified mesh, whose vertices lie on the reference.
std::vector<double> compute_local_max_distances(const SurfacePair& pair) {
  const std::vector<ClosestPoint>& closest_points = pair.get_derived<ProjectionOnReference>().per_vertex;
  std::vector<double> map =
      tabulate_values(closest_points.size(), [&](std::size_t v) { return closest_points[v].distance; });
  const auto update_face_maximum = [&](std::size_t face, double distance) {
    for (const std::uint32_t v : pair.distorted.get_triangles()[face]) map[v] = std::max(map[v], distance);
  };
  for (const ClosestPoint& closest_point : pair.get_derived<ProjectionOnDistorted>().per_vertex)
    update_face_maximum(closest_point.face, closest_point.distance);
  if (pair.reference.get_derived<Areas>().total == 0 || pair.distorted.get_derived<Areas>().total == 0) return map;
  const std::vector<FaceDistance>& faces = pair.get_derived<SampledDistances>().distorted_faces;
  for (std::size_t face = 0; face < faces.size(); ++face) update_face_maximum(face, faces[face].maximum);
  return map;
}

MetricResult measure_hausdorff(const SurfacePair& pair, ComputeMaps maps) {
  const auto build_search_structures = [](const Surface& surface) {
    (void)surface.get_derived<TriangleBvh>();
    get_vertex_faces(*surface.connectivity);
  };
  invoke_in_parallel([&] { build_search_structures(pair.reference); },
                     [&] { build_search_structures(pair.distorted); });
  const double tolerance = compute_hausdorff_tolerance(pair);
  const std::array surfaces{&pair.reference, &pair.distorted};
  const std::array face_counts{pair.reference.get_triangles().size(), pair.distorted.get_triangles().size()};
  constexpr std::size_t chunk_size = 64;
  const std::size_t chunk_count = (std::max(face_counts[0], face_counts[1]) + chunk_size - 1) / chunk_size;

  // Each round processes the face chunks halfway between those already done, starting from the bound found so far.
  // Sharing a bound within a round would make the last digits depend on thread scheduling.
  double max_distance = 0;
  for (std::size_t stride = std::bit_floor(chunk_count); stride > 0; stride /= 2) {
    std::vector<double> chunk_maxima((chunk_count / stride + 1) / 2 * 2);
    parallel_for_chunks(chunk_maxima.size(), 1, [&](std::size_t job, std::size_t) {
      const std::size_t side = job % 2;
      const std::size_t begin = ((job - side + 1) * stride - 1) * chunk_size;
      FarthestPointSearch search(*surfaces[1 - side], max_distance, tolerance);
      for (std::size_t face = begin; face < std::min(begin + chunk_size, face_counts[side]); ++face) {
        search.search_face(surfaces[side]->get_corners(face), face_counts[0] == face_counts[1] ? face : no_index);
      }
      chunk_maxima[job] = search.get_max_distance();
    });
    for (const double distance : chunk_maxima) max_distance = std::max(max_distance, distance);
  }
  return {max_distance, maps == ComputeMaps::yes ? compute_local_max_distances(pair) : std::vector<double>()};
}

}  // namespace

extern constexpr MeshMetric hausdorff_metric{{.name = "hausdorff",
                                              .title = "Hausdorff distance",
                                              .source = "Cignoni, Rocchini and Scopigno 1998",
                                              .units = "model units",
                                              .is_distance = true,
                                              .has_map = true},
                                             measure_hausdorff};

}  // namespace meshjury::metrics
