#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/statistics/choices/paired.h"

namespace meshjury::statistics {

/// One ranking of two or more different stimuli.
struct RankedTrial {
  std::uint32_t observer = 0;
  std::vector<std::uint32_t> stimuli;  ///< the best first
  std::vector<double> ranks;           ///< ascending from 1; tied stimuli get the mean of their positions
};

/// The Plackett-Luce model, whose scores are log-worths. Tied stimuli are each chosen from all that remained before the
/// tie (Breslow's rule), and those tied for last are not chosen at all.
class RankedPanel {
 public:
  RankedPanel(std::size_t stimuli, std::size_t observer_count, std::vector<RankedTrial> trials);

  /// Returns the likelihood with observer i counted `weights[i]` times. This panel must outlive the result.
  [[nodiscard]] ScaleLikelihood make_likelihood(std::span<const double> weights) const;
  [[nodiscard]] double compute_log_likelihood(std::span<const double> scores) const;

 private:
  std::vector<RankedTrial> trials_;
  PairedPanel implied_;
};

/// Returns the paired comparisons that the rankings imply.
std::vector<PairedTrial> list_implied_pairs(std::span<const RankedTrial> trials);

struct Concordance {
  double kendall_w = 0;
  double friedman_chi2 = 0, df = 0, p = 0;
};

/// Returns Kendall's W and Friedman's test, corrected for ties. An observer's repeated rankings count as one, ordered
/// by mean rank. All fields are NaN unless two or more observers always rank all stimuli.
Concordance compute_concordance(std::size_t stimulus_count, std::size_t observer_count,
                                std::span<const RankedTrial> trials);

}  // namespace meshjury::statistics
