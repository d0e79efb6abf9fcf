#include "analysis/results/observer_groups.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <set>
#include <utility>

#include "analysis/results/analysis.h"
#include "analysis/results/multiple_testing.h"
#include "analysis/statistics/ratings/group_tests.h"
#include "core/text.h"
#include "core/unicode.h"

namespace meshjury::results {
namespace {

constexpr std::size_t max_numeric_group_count = 5;
constexpr std::size_t max_tested_group_count = 12;

using VotesByObserver = std::vector<std::vector<statistics::Vote>>;

// Replaces the answers by their side of the median if they are numbers with many distinct values.
void split_numeric_answers(std::vector<std::string>& answers, std::vector<std::string>& notes) {
  std::vector<double> numbers;
  for (const std::string& answer : answers) {
    if (answer.empty()) continue;
    const std::optional<double> number = parse_number(answer);
    if (!number) return;
    numbers.push_back(*number);
  }
  if (std::set(numbers.begin(), numbers.end()).size() <= max_numeric_group_count) return;
  const double median = statistics::compute_quantile(numbers, 0.5);
  for (std::string& answer : answers) {
    if (const std::optional<double> number = parse_number(answer))
      answer = std::format("{} {:g}", *number <= median ? "up to" : "above", median);
  }
  notes.emplace_back("The field is numeric, so the observers were split at its median.");
}

// Returns the votes of the members of each of the groups that it adds to `result`.
std::vector<VotesByObserver> form_observer_groups(const Analysis& analysis, const TextByObserver& answers,
                                                  ObserverGroups& result) {
  statistics::Votes storage;
  VotesByObserver votes(analysis.observers.size());
  for (const statistics::Vote& vote :
       statistics::average_repetitions(analysis.get_details<RatingDetails>().votes, storage).list)
    votes[vote.observer].push_back(vote);
  std::vector<std::string> labels(votes.size());
  std::size_t unanswered_count = 0;
  for (std::size_t i = 0; i < votes.size(); ++i) {
    if (analysis.observers[i].rejected || votes[i].empty()) continue;
    if (const auto found = answers.find(analysis.observers[i].observer); found != answers.end())
      labels[i] = trim_whitespace(found->second);
    if (labels[i].empty()) ++unanswered_count;
  }
  if (unanswered_count > 0)
    result.notes.push_back(
        std::format("The groups omit {} with no answer.", format_count(unanswered_count, "observer")));
  split_numeric_answers(labels, result.notes);
  std::map<std::string, std::pair<std::string, VotesByObserver>> groups;
  for (std::size_t i = 0; i < votes.size(); ++i) {
    if (labels[i].empty()) continue;
    auto& [name, members] = groups[fold_case(labels[i])];
    if (name.empty()) name = labels[i];
    members.push_back(std::move(votes[i]));
  }
  std::vector<VotesByObserver> group_votes;
  group_votes.reserve(groups.size());
  for (auto& [name, members] : groups | std::views::values) {
    result.groups.push_back({.name = name, .observer_count = members.size()});
    group_votes.push_back(std::move(members));
  }
  return group_votes;
}

// Returns each stimulus's unweighted mean of the groups' means, or NaN if one of the groups did not rate it.
std::vector<double> compute_group_baselines(const std::vector<VotesByObserver>& group_votes,
                                            const std::vector<std::size_t>& tested, std::size_t stimulus_count) {
  std::vector<double> baselines(stimulus_count);
  for (const std::size_t group : tested) {
    std::vector<double> sums(stimulus_count);
    std::vector<double> counts(stimulus_count);
    for (const statistics::Vote& vote : group_votes[group] | std::views::join) {
      sums[vote.stimulus] += vote.score;
      ++counts[vote.stimulus];
    }
    for (std::size_t j = 0; j < stimulus_count; ++j)
      baselines[j] += counts[j] == 0 ? undefined : sums[j] / counts[j] / static_cast<double>(tested.size());
  }
  return baselines;
}

// Subtracts each observer's mean offset from `baselines`, and returns `overall_mean` plus each of those offsets.
std::vector<double> remove_observer_offsets(VotesByObserver& members, const std::vector<double>& baselines,
                                            double overall_mean) {
  std::vector<double> means;
  for (std::vector<statistics::Vote>& votes : members) {
    std::erase_if(votes, [&](const statistics::Vote& vote) { return std::isnan(baselines[vote.stimulus]); });
    if (votes.empty()) continue;
    double offset = 0;
    for (const statistics::Vote& vote : votes) offset += vote.score - baselines[vote.stimulus];
    offset /= static_cast<double>(votes.size());
    for (statistics::Vote& vote : votes) vote.score -= offset;
    means.push_back(overall_mean + offset);
  }
  std::erase_if(members, [](const auto& votes) { return votes.empty(); });
  return means;
}

void test_group_pairs(const std::vector<VotesByObserver>& group_votes, const std::vector<std::size_t>& tested,
                      std::size_t stimulus_count, ObserverGroups& result) {
  for (const std::size_t a : tested) {
    for (const std::size_t b : tested) {
      if (a >= b) continue;
      const statistics::WelchTest welch = statistics::run_welch_test(result.groups[a].mean, result.groups[b].mean);
      const statistics::OrderTest order = statistics::run_order_test(group_votes[a], group_votes[b], stimulus_count);
      result.pairs.push_back({.a = a,
                              .b = b,
                              .difference = welch.difference,
                              .df = welch.df,
                              .p = welch.p,
                              .pearson = order.pearson,
                              .spearman = order.spearman,
                              .order_p = order.p});
    }
  }
  const std::vector<double> p_holm = adjust_by_holm(result.pairs, &ObserverGroupPair::p);
  const std::vector<double> order_p_holm = adjust_by_holm(result.pairs, &ObserverGroupPair::order_p);
  for (std::size_t i = 0; i < result.pairs.size(); ++i) {
    result.pairs[i].p_holm = p_holm[i];
    result.pairs[i].order_p_holm = order_p_holm[i];
  }
}

}  // namespace

ObserverGroups compare_observer_groups(const Analysis& analysis, const std::string& field,
                                       const TextByObserver& answers) {
  ObserverGroups result{.field = field};
  std::vector<VotesByObserver> group_votes = form_observer_groups(analysis, answers, result);
  if (const std::size_t rejected_count = analysis.count_rejected_observers(); rejected_count > 0) {
    result.notes.push_back(
        std::format("The groups omit {} whom screening rejected. Screening can reject a minority that judges "
                    "differently, so compare the groups without screening too.",
                    format_count(rejected_count, "observer")));
  }
  std::vector<std::size_t> tested;
  for (std::size_t g = 0; g < group_votes.size(); ++g) {
    if (group_votes[g].size() >= min_tested_group_size) tested.push_back(g);
  }
  if (tested.size() < 2 || tested.size() > max_tested_group_count) {
    result.notes.push_back(
        std::format("Nothing was tested: that needs 2 to {} groups of at least {} observers, not {}.",
                    max_tested_group_count, min_tested_group_size, tested.size()));
    return result;
  }
  if (tested.size() < group_votes.size())
    result.notes.push_back(std::format("Groups of fewer than {} observers were not tested.", min_tested_group_size));

  const std::size_t stimulus_count = analysis.stimuli.size();
  const std::vector<double> baselines = compute_group_baselines(group_votes, tested, stimulus_count);
  std::vector<double> common_baselines = baselines;
  std::erase_if(common_baselines, [](double baseline) { return std::isnan(baseline); });
  if (common_baselines.empty()) {
    result.notes.emplace_back("Nothing was tested: no stimulus was rated by every group.");
    return result;
  }
  if (common_baselines.size() < stimulus_count) {
    result.notes.push_back(std::format("The comparison uses the {} of {} stimuli that every group rated.",
                                       common_baselines.size(), stimulus_count));
  }
  const double overall_mean = statistics::compute_mean(common_baselines);
  for (const std::size_t g : tested) {
    result.groups[g].mean = statistics::estimate_mean(remove_observer_offsets(group_votes[g], baselines, overall_mean));
    result.groups[g].observer_count = group_votes[g].size();
  }
  test_group_pairs(group_votes, tested, stimulus_count, result);
  return result;
}

}  // namespace meshjury::results
