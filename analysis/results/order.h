#pragma once

// The order in which scores and levels are listed, the same in the terminal and in the report.

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "analysis/results/analysis.h"

namespace meshjury::results {

/// Returns indices from the best score to the worst, followed by those of NaN scores. Equal scores keep their order.
std::vector<std::size_t> argsort_by_score(std::span<const double> scores, bool higher_is_better);
std::vector<std::size_t> argsort_by_score(const std::vector<Group>& groups, bool higher_is_better);

/// Orders numeric levels by value, before all text levels.
bool is_level_less(const std::string& a, const std::string& b);

/// Orders the levels of several factors lexicographically by is_level_less.
struct LevelsLess {
  bool operator()(const std::vector<std::string>& a, const std::vector<std::string>& b) const;
};

}  // namespace meshjury::results
