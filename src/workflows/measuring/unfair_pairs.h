#pragma once

#include <string>
#include <vector>

#include "src/workflows/imaging/warning_batch.h"
#include "src/workflows/measuring/measure.h"

namespace meshjury::measuring {

/// Collects the pairs whose scores include a difference other than quality.
class UnfairPairs {
 public:
  void add_pair(const Pair& pair, const PairMetricResults& measured);

  [[nodiscard]] std::vector<std::string> format_sentences() const;

 private:
  imaging::WarningBatch warnings_;
  std::size_t pair_count_ = 0;
  std::string previous_name_;
};

}  // namespace meshjury::measuring
