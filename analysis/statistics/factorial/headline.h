#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/statistics/factorial/mixed_model.h"

namespace meshjury::statistics::factorial {

inline constexpr double headline_significance_level = 0.05;

enum class Verdict {
  difference,      ///< at least one pair of levels differs
  not_general,     ///< a pair differs across observers, but that is not shown for other contents
  no_difference,   ///< no difference is shown, which does not show equality
  not_comparable,  ///< no pair has matched cells and enough observers and contents, or there are too many levels
};

struct SignificantDifference {
  std::size_t contrast_index = 0;  ///< into `MixedModel::contrasts`
  std::uint32_t higher_level = 0;
  std::uint32_t lower_level = 0;
  double p = undefined;  ///< adjusted for all contrasts of all factors
};

struct FactorVerdict {
  std::size_t factor = 0;
  Verdict verdict = Verdict::not_comparable;
  std::vector<SignificantDifference> differences;  ///< by ascending p
  /// With `Verdict::not_general`, the pairs that differ for the contents of this study, by ascending p.
  std::vector<SignificantDifference> content_specific_differences;
  std::optional<std::uint32_t> highest_level;  ///< significantly above every other level
  std::optional<std::uint32_t> lowest_level;   ///< significantly below every other level
};

struct Headline {
  std::vector<FactorVerdict> factors;  ///< one for each modeled factor
  std::vector<Term> interactions;      ///< significant in the mixed model, after Holm's correction over interactions
  bool generalizes_to_observers = false;
  bool generalizes_to_contents = false;
};

/// Selects the differences that a headline may claim, with a familywise error rate of `headline_significance_level`.
/// A contrast's p-value is the larger of the model's and the cluster tests'. It is adjusted by Holm's method within
/// its factor and by Bonferroni's over the factors.
Headline decide_headline(const CellTable& table, const MixedModel& model);

}  // namespace meshjury::statistics::factorial
