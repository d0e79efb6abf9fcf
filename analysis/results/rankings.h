#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/results/choices.h"
#include "core/context.h"

namespace meshjury::results {

inline constexpr std::size_t max_stimuli_per_ranking = 200;

struct Ranking {
  std::string observer, content;
  std::vector<std::string> stimuli;
  std::vector<double> ranks;  ///< one per stimulus; lower is better, equal is a tie
};

/// Its scores are Plackett-Luce log-worths.
struct RankingScale : Scale {
  std::size_t ranking_count = 0;
  std::vector<double> mean_ranks;  ///< one per stimulus; 1 is best
  std::vector<double> worths;      ///< one per stimulus; they sum to 1
  double log_likelihood = 0;
  double kendall_w = 0, friedman_chi2 = 0, friedman_df = 0,
         friedman_p = 0;  ///< NaN unless every ranking has all stimuli
};

struct RankingResults {
  static constexpr std::string_view kind_name = "rankings";

  std::string formula;  ///< a sentence
  std::vector<RankingScale> scales;
  std::vector<std::string> observers;
  std::vector<std::string> notes;
};

/// `options.model` is not read. `options.prior` is "auto" or "pseudo".
RankingResults analyze_rankings(const std::vector<Ranking>& rankings, const Context& context,
                                const ChoiceOptions& options = {});

}  // namespace meshjury::results
