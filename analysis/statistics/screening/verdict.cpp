#include "analysis/statistics/screening/verdict.h"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/basic/distributions.h"

namespace meshjury::statistics {
namespace {

constexpr int max_screening_passes = 3;
constexpr double min_check_failure_rate = 0.05;
constexpr double check_significance_level = 0.003;  // admits 2 failures in 2 checks at the minimum rate

// Failures at p < 0.05 reject nobody by themselves, but relax the significance level of the agreement test tenfold.
constexpr double supporting_checks_level = 0.05;
constexpr double supporting_checks_factor = 10;

/// Sets `checks` and `checks_p`. The failure rate is that of the other observers who are not excluded.
void test_checks(std::span<const CheckTally> checks, const std::vector<bool>& is_excluded,
                 std::span<AgreementEvidence> evidence) {
  CheckTally total;
  for (std::size_t i = 0; i < checks.size(); ++i) {
    if (is_excluded[i]) continue;
    total.check_count += checks[i].check_count;
    total.failure_count += checks[i].failure_count;
  }
  for (std::size_t i = 0; i < checks.size(); ++i) {
    ScreeningVerdict& verdict = evidence[i].verdict;
    verdict.checks = checks[i];
    const auto [count, failures] = checks[i];
    if (count == 0) continue;
    const double other_count = total.check_count - (is_excluded[i] ? 0 : count);
    const double other_failures = total.failure_count - (is_excluded[i] ? 0 : failures);
    const double rate = std::max(min_check_failure_rate, (other_failures + 1) / (other_count + 2));
    verdict.checks_p = failures == 0 ? 1 : compute_beta_cdf(rate, failures, count - failures + 1.0);
  }
}

RejectionReason select_reason(const AgreementEvidence& evidence, double significance_level) {
  const ScreeningVerdict& verdict = evidence.verdict;
  if (verdict.checks_p < supporting_checks_level) significance_level *= supporting_checks_factor;
  if (evidence.suspected_reason != RejectionReason::none && verdict.agreement_p < significance_level) {
    return evidence.suspected_reason;
  }
  const bool failed_majority = 2 * verdict.checks.failure_count > verdict.checks.check_count;
  return failed_majority && verdict.checks_p < check_significance_level ? RejectionReason::failed_checks
                                                                        : RejectionReason::none;
}

}  // namespace

bool is_failed_rating_check(double vote, double expected_vote, double scale_range) {
  return std::abs(vote - expected_vote) >= scale_range / 2;
}

bool has_panel_consensus(std::span<const double> agreements) { return estimate_mean(agreements).ci95_low > 0; }

std::vector<ScreeningVerdict> screen_observers(const AgreementMeasure& measure_agreement, double significance_level,
                                               std::span<const RejectionReason> initial_reasons,
                                               std::span<const CheckTally> checks) {
  const std::size_t observer_count = initial_reasons.size();
  std::vector<bool> is_excluded(observer_count);
  for (std::size_t i = 0; i < observer_count; ++i) is_excluded[i] = initial_reasons[i] != RejectionReason::none;
  std::vector<ScreeningVerdict> verdicts(observer_count);
  for (int pass = 0; pass < max_screening_passes; ++pass) {
    std::vector<AgreementEvidence> evidence = measure_agreement(is_excluded);
    test_checks(checks, is_excluded, evidence);
    std::size_t candidate_count = 0;
    std::size_t rejected_count = 0;
    for (std::size_t i = 0; i < observer_count; ++i) {
      ScreeningVerdict& verdict = verdicts[i] = evidence[i].verdict;
      verdict.reason = select_reason(evidence[i], significance_level);
      if (initial_reasons[i] != RejectionReason::none) continue;
      candidate_count += verdict.is_rejected() || verdict.response_count + verdict.checks.check_count > 0 ? 1 : 0;
      rejected_count += verdict.is_rejected() ? 1 : 0;
    }
    const bool has_majority = 2 * rejected_count < candidate_count;
    bool has_changed = false;
    for (std::size_t i = 0; i < observer_count; ++i) {
      if (!has_majority || !verdicts[i].is_rejected()) verdicts[i].reason = initial_reasons[i];
      has_changed = has_changed || is_excluded[i] != verdicts[i].is_rejected();
      is_excluded[i] = verdicts[i].is_rejected();
    }
    if (!has_changed) break;
  }
  return verdicts;
}

}  // namespace meshjury::statistics
