#pragma once

#include <span>

#include "experiment/planning/selection.h"

namespace meshjury::experiment {

/// Counterbalances the order or position of stimuli within trials. Across all calls, a hidden reference comes first in
/// half of its pairs, plus or minus one. Within one call the same holds for each stimulus, and positions rotate in
/// larger units.
class SideBalancer {
 public:
  SideBalancer(const Protocol& protocol, Random& random);

  /// Must be called before `trials` are shuffled; otherwise the sides would follow a pattern that an observer could
  /// learn.
  void balance_sides(std::span<UnorderedTrial> trials);

 private:
  void balance_content(const std::vector<UnorderedTrial*>& trials);

  const Protocol& protocol_;
  Random& random_;
  int reference_imbalance_ = 0;
  std::size_t rotation_;
};

}  // namespace meshjury::experiment
