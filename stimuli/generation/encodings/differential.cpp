#include "stimuli/generation/encodings/differential.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <queue>
#include <utility>

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "core/error.h"
#include "stimuli/generation/encodings/algebra.h"
#include "stimuli/generation/encodings/quantizer.h"
#include "stimuli/geometry/adjacency.h"
#include "stimuli/geometry/weld.h"

namespace meshjury::stimuli {
namespace {

// Updates `hops`, each vertex's distance in edges to the nearest anchor, for the new `anchor`.
void update_hop_counts(std::uint32_t anchor, const Adjacency& neighbours, std::span<std::uint32_t> hops) {
  hops[anchor] = 0;
  std::queue<std::uint32_t> frontier;
  for (frontier.push(anchor); !frontier.empty(); frontier.pop()) {
    for (const std::uint32_t other : neighbours[frontier.front()]) {
      if (hops[other] <= hops[frontier.front()] + 1) continue;
      hops[other] = hops[frontier.front()] + 1;
      frontier.push(other);
    }
  }
}

// Selects anchors by farthest-point sampling, with distance measured in edges.
std::vector<std::uint32_t> select_anchors(const Adjacency& neighbours, std::size_t requested_count) {
  constexpr std::uint32_t unreached = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> hops;
  std::priority_queue<std::pair<std::uint32_t, std::uint32_t>> furthest;  // a vertex's entry may be out of date
  for (std::uint32_t v = 0; v < neighbours.size(); ++v) furthest.emplace(hops.emplace_back(unreached), v);
  std::vector<std::uint32_t> anchors;
  while (!furthest.empty() && (anchors.size() < requested_count || furthest.top().first == unreached)) {
    const auto [distance, vertex] = furthest.top();
    furthest.pop();
    if (distance != hops[vertex]) {
      furthest.emplace(hops[vertex], vertex);
      continue;
    }
    anchors.push_back(vertex);
    update_hop_counts(vertex, neighbours, hops);
  }
  return anchors;
}

std::vector<Vec3> apply_graph_laplacian(const Adjacency& neighbours, const std::vector<Vec3>& values) {
  std::vector<Vec3> result(values.size(), Vec3(0));
  for (std::size_t v = 0; v < values.size(); ++v) {
    for (const std::uint32_t other : neighbours[v]) result[v] += values[v] - values[other];
  }
  return result;
}

SparseSystem factor_shifted_laplacian(const Adjacency& neighbours, double shift) {
  std::vector<SparseEntry> entries;
  for (std::uint32_t v = 0; v < neighbours.size(); ++v) {
    entries.push_back({v, v, static_cast<double>(neighbours[v].size()) + shift});
    for (const std::uint32_t other : neighbours[v]) entries.push_back({v, other, -1});
  }
  return {neighbours.size(), entries};
}

// Approximately solves (L + shift) x = right_hand_side by Chebyshev iteration on the rows divided by their diagonal.
// This is the same symmetric, positive map for every right-hand side, as a preconditioner must be.
std::vector<Vec3> solve_by_chebyshev(const Adjacency& neighbours, double shift,
                                     const std::vector<Vec3>& right_hand_side) {
  constexpr double typical_valence = 6;
  const double radius = typical_valence / (typical_valence + shift);  // of the eigenvalues, around 1
  const auto iteration_count =
      static_cast<int>(std::ceil(2.3 / std::acosh(1 / radius)));  // reduces the error to one fifth
  std::vector<Vec3> current(right_hand_side.size(), Vec3(0));
  std::vector<Vec3> previous = current;
  double weight = 1;
  for (int step = 0; step < iteration_count; ++step) {
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, current.size(), 4096), [&, weight, shift](const auto& range) {
      for (std::size_t v = range.begin(); v < range.end(); ++v) {
        Vec3 sum = right_hand_side[v];
        for (const std::uint32_t other : neighbours[v]) sum += current[other];
        previous[v] = weight / (static_cast<double>(neighbours[v].size()) + shift) * sum + (1 - weight) * previous[v];
      }
    });
    current.swap(previous);
    weight = 1 / (1 - radius * radius * (step == 0 ? 0.5 : weight / 4));
  }
  return current;
}

using RootSolver = std::function<std::vector<Vec3>(const std::vector<Vec3>&)>;

// Factoring time grows superlinearly with the mesh size, and iteration time grows as `shift` decreases.
RootSolver make_shifted_laplacian_solver(const Adjacency& neighbours, double shift) {
  if (shift < 0.02)
    return [system = factor_shifted_laplacian(neighbours, shift)](const auto& right_hand_side) {
      return system.solve_system(right_hand_side);
    };
  return [&neighbours, shift](const auto& right_hand_side) {
    // Isolate the work, so that a waiting thread does not start on another mesh while its caller may hold a lock.
    return tbb::this_task_arena::isolate([&] { return solve_by_chebyshev(neighbours, shift, right_hand_side); });
  };
}

// Returns the dot product for each axis. It is never 0, so it is a safe divisor even for an axis that has converged.
Vec3 compute_dot_per_axis(const std::vector<Vec3>& a, const std::vector<Vec3>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), Vec3(std::numeric_limits<double>::min()));
}

// Solves (L L + 1 at each anchor) x = `residual` by conjugate gradients, preconditioned with the square of a shifted L.
std::vector<Vec3> solve_anchored_system(const Adjacency& neighbours, std::span<const std::uint32_t> anchors,
                                        std::vector<Vec3> residual) {
  const double anchor_fraction = static_cast<double>(anchors.size()) / static_cast<double>(neighbours.size());
  const RootSolver solve_root =
      make_shifted_laplacian_solver(neighbours, std::min(std::sqrt(anchor_fraction), 10 * anchor_fraction));
  std::vector<Vec3> solution(residual.size(), Vec3(0));
  std::vector<Vec3> direction = solve_root(solve_root(residual));
  Vec3 error = compute_dot_per_axis(residual, direction);
  const double tolerance = 1e-14 * (error.x + error.y + error.z) + 1e-300;
  for (int step = 0; error.x + error.y + error.z > tolerance; ++step) {
    if (step == 5000)
      throw InputError(
          "differential coordinate solver did not converge in {} iterations ({} anchors); increase 'anchors'", step,
          anchors.size());
    std::vector<Vec3> product = apply_graph_laplacian(neighbours, apply_graph_laplacian(neighbours, direction));
    for (const std::uint32_t anchor : anchors) product[anchor] += direction[anchor];
    const Vec3 step_length = error / compute_dot_per_axis(direction, product);
    for (std::size_t v = 0; v < residual.size(); ++v) {
      solution[v] += step_length * direction[v];
      residual[v] -= step_length * product[v];
    }
    const std::vector<Vec3> preconditioned = solve_root(solve_root(residual));
    const Vec3 previous_error = std::exchange(error, compute_dot_per_axis(residual, preconditioned));
    const Vec3 beta = error / previous_error;
    for (std::size_t v = 0; v < residual.size(); ++v) direction[v] = preconditioned[v] + beta * direction[v];
  }
  return solution;
}

}  // namespace

void quantize_differential(Mesh& mesh, int bits, double anchor_fraction) {
  WeldedMesh welded = weld_mesh(mesh);
  std::vector<Vec3>& positions = welded.mesh.positions;
  const Adjacency neighbours = build_vertex_neighbours(welded.mesh);
  std::vector<Vec3> deltas = apply_graph_laplacian(neighbours, positions);
  double low = 0;
  double high = 0;
  for (const Vec3& delta : deltas) {
    low = std::min({low, delta.x, delta.y, delta.z});
    high = std::max({high, delta.x, delta.y, delta.z});
  }
  const Quantizer quantizer(0, high - low, bits);  // 0 is a level, so that flat regions stay flat
  // Solving for displacements preserves precision that solving for positions would lose.
  for (Vec3& delta : deltas) delta = Vec3(quantizer(delta.x), quantizer(delta.y), quantizer(delta.z)) - delta;
  const auto requested_count =
      static_cast<std::size_t>(std::lround(anchor_fraction * static_cast<double>(positions.size())));
  const std::vector<Vec3> displacements = solve_anchored_system(neighbours, select_anchors(neighbours, requested_count),
                                                                apply_graph_laplacian(neighbours, deltas));
  for (std::size_t v = 0; v < positions.size(); ++v) positions[v] += displacements[v];
  copy_positions(welded, mesh);
}

}  // namespace meshjury::stimuli
