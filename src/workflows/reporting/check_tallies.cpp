#include "src/workflows/reporting/check_tallies.h"

#include <cmath>
#include <cstddef>
#include <optional>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/method_traits.h"
#include "experiment/methods/registry.h"
#include "experiment/storage/check_summaries.h"

namespace meshjury::reporting {
namespace {

// A trial with several votes fails if at least half of them do.
bool has_failed_votes(const experiment::CheckAnswer& answer, const experiment::Protocol& protocol,
                      const statistics::MethodDescription& method) {
  const double best_vote = method.higher_is_better ? protocol.scale.high : protocol.scale.low;
  const double reference_vote = method.traits.vote_source == statistics::VoteSource::direct ? best_vote : 0;
  std::size_t failure_count = 0;
  for (std::size_t i = 0; i < answer.values.size(); ++i) {
    const double expected = answer.is_reference_check ? reference_vote : answer.scored_values[i];
    if (statistics::is_failed_rating_check(answer.values[i], expected, protocol.scale.high - protocol.scale.low))
      ++failure_count;
  }
  return 2 * failure_count >= answer.values.size();
}

// Returns whether the check failed, or nullopt if it has no expected response.
std::optional<bool> evaluate_check(const experiment::CheckAnswer& answer, const experiment::Protocol& protocol,
                                   const statistics::MethodDescription& method) {
  using statistics::AnalysisKind;
  if (method.traits.kind == AnalysisKind::ratings) return has_failed_votes(answer, protocol, method);
  if (answer.is_reference_check) return std::nullopt;
  if (method.traits.kind == AnalysisKind::choices)
    return std::abs(answer.values.front() - answer.scored_values.front()) > 0.5;
  if (method.traits.kind == AnalysisKind::rankings)
    return statistics::compute_spearman(answer.values, answer.scored_values) <= 0;
  return std::nullopt;
}

}  // namespace

std::map<std::string, statistics::CheckTally> tally_check_trials(const experiment::Database& database,
                                                                 const experiment::Protocol& protocol) {
  std::map<std::string, statistics::CheckTally> tallies;
  if (!experiment::has_check_trials(database)) return tallies;
  const statistics::MethodDescription method = experiment::describe_method(*protocol.method);
  for (const experiment::CheckAnswer& answer : experiment::query_check_answers(database, *protocol.method)) {
    const std::optional<bool> has_failed = evaluate_check(answer, protocol, method);
    if (!has_failed.has_value()) continue;
    statistics::CheckTally& tally = tallies[answer.observer];
    ++tally.check_count;
    tally.failure_count += *has_failed ? 1 : 0;
  }
  return tallies;
}

}  // namespace meshjury::reporting
