#include "analysis/results/observer_screening.h"

#include <format>

namespace meshjury::results {
namespace {

std::string describe_agreement(const statistics::ScreeningVerdict& verdict, const Analysis& analysis) {
  if (analysis.has_details<RatingDetails>()) {
    return std::format("correlation with the other observers is {:.2f}, where {:.2f} is expected", verdict.agreement,
                       verdict.expected_agreement);
  }
  return std::format("{:.0f}% of {} pairs agree with the other observers, where {:.0f}% is expected",
                     100 * verdict.agreement, verdict.response_count, 100 * verdict.expected_agreement);
}

std::string describe_rejection(const statistics::ScreeningVerdict& verdict, const Analysis& analysis) {
  using statistics::RejectionReason;
  std::string failed_checks =
      std::format("failed {} of {} check trials", verdict.checks.failure_count, verdict.checks.check_count);
  if (verdict.reason == RejectionReason::failed_checks) return failed_checks;
  const std::string suffix = verdict.checks.failure_count > 0 ? "; also " + failed_checks : "";
  if (verdict.reason == RejectionReason::constant) return constant_voter_reason + suffix;
  if (verdict.reason == RejectionReason::one_sided) return "chose the same side in every trial" + suffix;
  return std::format("{}: {}{}",
                     verdict.reason == RejectionReason::reversed ? "reversed responses" : "does not follow the panel",
                     describe_agreement(verdict, analysis), suffix);
}

}  // namespace

std::vector<statistics::CheckTally> list_check_tallies(const Options& options, const Analysis& analysis) {
  if (options.check_tallies.empty()) return {};
  std::vector<statistics::CheckTally> tallies(analysis.observers.size());
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    const auto found = options.check_tallies.find(analysis.observers[i].observer);
    if (found != options.check_tallies.end()) tallies[i] = found->second;
  }
  return tallies;
}

void record_verdicts(std::span<const statistics::ScreeningVerdict> verdicts, Analysis& analysis) {
  std::size_t narrow_count = 0;
  std::size_t sparse_count = 0;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const statistics::ScreeningVerdict& verdict = verdicts[i];
    narrow_count += verdict.test == statistics::AgreementTest::narrow_range ? 1 : 0;
    sparse_count += verdict.test == statistics::AgreementTest::too_few_responses ? 1 : 0;
    if (!verdict.is_rejected()) continue;
    analysis.observers[i].rejected = true;
    if (verdict.reason != statistics::RejectionReason::kurtosis_rule)
      analysis.observers[i].reason = describe_rejection(verdict, analysis);
  }
  const std::size_t untested_count = narrow_count + sparse_count;
  if (verdicts.size() < 2 || 2 * untested_count <= verdicts.size()) return;
  analysis.notes.push_back(
      std::format("The screening could not test whether {} of the {} observers follow the panel, because {}.",
                  untested_count, verdicts.size(),
                  narrow_count > sparse_count ? "the panel agrees too little on how the stimuli differ"
                                              : "too few observers judged enough of the same stimuli"));
}

std::string describe_screening_rule(const Analysis& analysis) {
  if (analysis.screening == "none") return "";
  if (analysis.has_details<RatingDetails>()) return analysis.get_details<RatingDetails>().screening_rule;
  if (analysis.has_details<TraceDetails>())
    return "Modelled on BT.500's two steps for traces: shifts, then inversions.";
  return std::format(
      "Automatic: an observer is rejected for agreeing significantly less with the others than an attentive observer "
      "would, {}or for failing most check trials, if there are any.",
      analysis.has_details<ChoiceResults>() ? "for always choosing one side, " : "");
}

}  // namespace meshjury::results
