#include "experiment/planning/linked_groups.h"

#include <algorithm>
#include <utility>

#include "experiment/model/method.h"

namespace meshjury::experiment {

std::vector<std::vector<std::size_t>> find_linked_groups(const Protocol& protocol, const Content& content) {
  std::vector<std::size_t> remaining = get_competitors(protocol, content);
  if (protocol.sampling.excluded_pairs.empty()) return {remaining};
  std::vector<std::vector<std::size_t>> groups;
  while (!remaining.empty()) {
    std::vector<std::size_t> group{remaining.back()};
    remaining.pop_back();
    for (std::size_t i = 0; i < group.size(); ++i) {
      const auto linked = std::ranges::partition(remaining, [&](std::size_t other) {
        return std::ranges::binary_search(protocol.sampling.excluded_pairs,
                                          std::pair(std::min(group[i], other), std::max(group[i], other)));
      });
      group.append_range(linked);
      remaining.erase(linked.begin(), linked.end());
    }
    if (group.size() > 1) groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace meshjury::experiment
