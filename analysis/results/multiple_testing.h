#pragma once

// Families of tests, each adjusted by Holm's method. Every result is parallel to the family's members.

#include <ranges>
#include <vector>

#include "analysis/results/rankings.h"
#include "analysis/statistics/basic/descriptive.h"

namespace meshjury::results {

/// Returns the adjusted p-value of each of `tests`. `get_p` is a function or a member.
template <typename Tests, typename GetP>
std::vector<double> adjust_by_holm(const Tests& tests, GetP get_p) {
  return statistics::adjust_p_values_holm(tests | std::views::transform(get_p) | std::ranges::to<std::vector>());
}

/// One test for each observer.
inline std::vector<double> adjust_side_bias_p(const ChoiceResults& results) {
  return adjust_by_holm(results.observers, [](const ChoiceObserver& observer) { return observer.side.p; });
}

/// One test for each scale.
inline std::vector<double> adjust_agreement_p(const ChoiceResults& results) {
  return adjust_by_holm(results.scales, [](const ChoiceScale& scale) {
    return scale.agreement ? scale.agreement->p : statistics::undefined;
  });
}

/// One test for each scale.
inline std::vector<double> adjust_friedman_p(const RankingResults& results) {
  return adjust_by_holm(results.scales, &RankingScale::friedman_p);
}

}  // namespace meshjury::results
