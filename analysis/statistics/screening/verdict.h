#pragma once

// The result of automatic screening, and the rules that ratings, choices and rankings share.

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "analysis/statistics/basic/descriptive.h"

namespace meshjury::statistics {

enum class RejectionReason {
  none,
  kurtosis_rule,  ///< BT.500; ratings only
  uncorrelated,   ///< the responses do not follow the panel
  reversed,       ///< the responses significantly oppose the panel
  constant,       ///< the same vote for every stimulus; ratings only
  one_sided,      ///< the same side in every trial; choices only
  failed_checks
};

/// Whether an observer's agreement with the panel could be tested.
enum class AgreementTest {
  too_few_responses,  ///< too few on stimuli that enough other observers judged
  narrow_range,       ///< the panel itself hardly agrees on these stimuli
  tested
};

/// One observer's check trials that have an expected response.
struct CheckTally {
  std::size_t check_count = 0;
  std::size_t failure_count = 0;
};

struct ScreeningVerdict {
  RejectionReason reason = RejectionReason::none;
  AgreementTest test = AgreementTest::too_few_responses;
  std::size_t response_count = 0;  ///< stimuli or pairs that were compared with the panel

  /// Ratings: Pearson's correlation with the other observers' means. Choices and rankings: the fraction of pairs
  /// ordered as by the other observers' scale.
  double agreement = undefined;
  double expected_agreement = undefined;  ///< of the median observer, on the same stimuli

  /// Upper bound on the probability that an attentive observer agrees so little. Defined if `test` is `tested`.
  double agreement_p = undefined;

  CheckTally checks;
  double checks_p = undefined;  ///< probability of at least `checks.failure_count` failures at the panel's rate

  [[nodiscard]] bool is_rejected() const { return reason != RejectionReason::none; }
};

/// Returns whether `vote` differs from `expected_vote` by at least half of `scale_range` (highest - lowest vote).
bool is_failed_rating_check(double vote, double expected_vote, double scale_range);

/// Returns whether the mean of `agreements`, one for each observer whether rejected or not, is significantly above 0.
/// Without such a consensus, rejecting the observers who disagree would create a preference.
bool has_panel_consensus(std::span<const double> agreements);

struct AgreementEvidence {
  ScreeningVerdict verdict;  ///< the agreement figures, without a reason

  /// The reason that applies if `verdict.agreement_p` is significant; `none` if agreement is not low enough to reject.
  RejectionReason suspected_reason = RejectionReason::none;
};

/// Returns each observer's evidence against the panel of the observers whose `is_excluded` entry is false.
using AgreementMeasure = std::function<std::vector<AgreementEvidence>(const std::vector<bool>& is_excluded)>;

/// Rejects observers whose `agreement_p` is below `significance_level` and those who fail check trials, then repeats
/// against the remaining panel. `initial_reasons` has one entry per observer, and its rejections are retained. `checks`
/// is empty or has one entry per observer. A pass that would reject half of the remaining observers rejects none.
std::vector<ScreeningVerdict> screen_observers(const AgreementMeasure& measure_agreement, double significance_level,
                                               std::span<const RejectionReason> initial_reasons,
                                               std::span<const CheckTally> checks);

}  // namespace meshjury::statistics
