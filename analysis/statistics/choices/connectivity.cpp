#include <algorithm>
#include <utility>

#include "analysis/statistics/choices/scale_fit.h"
#include "core/disjoint_sets.h"

namespace meshjury::statistics {
namespace {

/// Returns whether every stimulus is reachable from stimulus 0 along wins, or along losses if `along_wins` is false.
bool are_all_stimuli_reachable(std::size_t stimulus_count, std::span<const PairCount> pairs, bool along_wins) {
  constexpr auto end = static_cast<std::size_t>(-1);
  std::vector<std::size_t> first_arc(stimulus_count, end);
  std::vector<std::size_t> next_arc(2 * pairs.size());  // arc 2p leaves pair p's i, and arc 2p + 1 its j
  for (std::size_t arc = 0; arc < next_arc.size(); ++arc) {
    const PairCount& pair = pairs[arc / 2];
    const bool from_i = arc % 2 == 0;
    if ((from_i == along_wins ? pair.i_wins : pair.j_wins) <= 0) continue;
    next_arc[arc] = std::exchange(first_arc[from_i ? pair.i : pair.j], arc);
  }
  std::vector<std::size_t> reached{0};
  std::vector<char> visited(stimulus_count);
  visited[0] = 1;
  for (std::size_t queue_index = 0; queue_index < reached.size(); ++queue_index) {
    for (std::size_t arc = first_arc[reached[queue_index]]; arc != end; arc = next_arc[arc]) {
      const std::size_t to = arc % 2 == 0 ? pairs[arc / 2].j : pairs[arc / 2].i;
      if (std::exchange(visited[to], 1) == 0) reached.push_back(to);
    }
  }
  return reached.size() == stimulus_count;
}

}  // namespace

std::vector<std::size_t> find_connected_components(std::size_t stimulus_count, std::span<const PairCount> pairs) {
  DisjointSets components(stimulus_count);
  for (const PairCount& pair : pairs) {
    if (pair.get_trial_count() > 0) components.merge_sets(pair.i, pair.j);
  }
  std::vector<std::size_t> groups(stimulus_count);
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < stimulus_count; ++i)
    groups[i] = components.find_root(i) == i ? count++ : groups[components.find_root(i)];
  return groups;
}

bool has_ml_estimate(std::size_t stimulus_count, std::span<const PairCount> pairs) {
  return are_all_stimuli_reachable(stimulus_count, pairs, true) &&
         are_all_stimuli_reachable(stimulus_count, pairs, false);
}

}  // namespace meshjury::statistics
