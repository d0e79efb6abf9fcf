#include "experiment/planning/side_balancer.h"

#include <algorithm>
#include <map>

namespace meshjury::experiment {
namespace {

// Stimuli are nodes and pairs are edges. A trail leaves each node as often as it enters it, except at its two ends. If
// trails start at the nodes of odd degree, each of those is an end exactly once.
void orient_pairs_along_trails(const std::vector<UnorderedTrial*>& pairs) {
  std::map<std::size_t, std::vector<std::size_t>> edges_at;
  std::map<std::size_t, std::size_t> degree;
  for (std::size_t edge = 0; edge < pairs.size(); ++edge) {
    for (const std::size_t node : pairs[edge]->unit) {
      edges_at[node].push_back(edge);
      ++degree[node];
    }
  }
  std::vector<bool> visited(pairs.size());
  const auto traverse_trail = [&](std::size_t node) {
    while (degree[node] > 0) {
      std::vector<std::size_t>& edges = edges_at[node];
      while (visited[edges.back()]) edges.pop_back();
      visited[edges.back()] = true;
      Unit& pair = pairs[edges.back()]->unit;
      if (pair[0] != node) std::swap(pair[0], pair[1]);
      --degree[pair[0]];
      --degree[pair[1]];
      node = pair[1];
    }
  };
  for (const bool odd_only : {true, false}) {
    for (const UnorderedTrial* pair : pairs) {
      for (const std::size_t node : Unit(pair->unit)) {
        if (!odd_only || degree[node] % 2 == 1) traverse_trail(node);
      }
    }
  }
}

// Gives the repetitions of a pair alternating orders. Returns the trials that have no counterpart.
std::vector<UnorderedTrial*> counterbalance_repetitions(const std::vector<UnorderedTrial*>& pairs) {
  std::map<std::pair<std::size_t, std::size_t>, UnorderedTrial*> unmatched;
  for (UnorderedTrial* trial : pairs) {
    const auto [counterpart, is_first] = unmatched.try_emplace(std::minmax(trial->unit[0], trial->unit[1]), trial);
    if (is_first) continue;
    trial->unit = {counterpart->second->unit[1], counterpart->second->unit[0]};
    unmatched.erase(counterpart);
  }
  std::vector<UnorderedTrial*> remaining;
  remaining.reserve(unmatched.size());
  for (const auto& [stimuli, trial] : unmatched) remaining.push_back(trial);
  return remaining;
}

}  // namespace

SideBalancer::SideBalancer(const Protocol& protocol, Random& random)
    : protocol_(protocol), random_(random), rotation_(random.draw_index(27720)) {}  // a multiple of every unit's size

void SideBalancer::balance_sides(std::span<UnorderedTrial> trials) {
  std::map<std::size_t, std::vector<UnorderedTrial*>> by_content;
  for (UnorderedTrial& trial : trials) by_content[trial.content].push_back(&trial);
  for (const auto& [content, members] : by_content) balance_content(members);
}

void SideBalancer::balance_content(const std::vector<UnorderedTrial*>& trials) {
  std::vector<UnorderedTrial*> pairs;
  for (UnorderedTrial* trial : trials) {
    Unit& unit = trial->unit;
    if (unit.size() == 2) {
      pairs.push_back(trial);
    } else if (unit.empty()) {
      trial->swap = rotation_++ % 2 == 1;
    } else {
      std::ranges::rotate(unit, unit.begin() + static_cast<std::ptrdiff_t>(rotation_++ % unit.size()));
    }
  }
  pairs = counterbalance_repetitions(pairs);
  random_.shuffle_items(pairs);
  orient_pairs_along_trails(pairs);
  int imbalance = 0;
  for (const UnorderedTrial* pair : pairs) {
    imbalance +=
        int{protocol_.stimuli[pair->unit[0]].is_reference} - int{protocol_.stimuli[pair->unit[1]].is_reference};
  }
  const int agreement = imbalance * reference_imbalance_;
  const bool mirror = agreement > 0 || (agreement == 0 && random_.draw_bernoulli(0.5));
  if (mirror) {
    for (UnorderedTrial* pair : pairs) std::swap(pair->unit[0], pair->unit[1]);
  }
  reference_imbalance_ += mirror ? -imbalance : imbalance;
}

}  // namespace meshjury::experiment
