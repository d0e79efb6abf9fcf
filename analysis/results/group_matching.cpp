#include "analysis/results/group_matching.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <format>
#include <map>
#include <string_view>
#include <utility>

namespace meshjury::results {
namespace {

// A stratum is a combination of the attributes that `grouping` averages over. Returns the index of each stimulus's.
std::vector<std::size_t> index_strata(const Grouping& grouping, const Analysis& analysis) {
  std::map<std::vector<std::string_view>, std::size_t> indices;
  std::vector<std::size_t> strata(analysis.stimuli.size());
  std::vector<std::string_view> key;
  for (std::size_t j = 0; j < strata.size(); ++j) {
    const StimulusResult& stimulus = analysis.stimuli[j];
    key.clear();
    if (grouping.by != Grouping::By::content) key.emplace_back(stimulus.content);
    for (std::size_t f = 0; grouping.by != Grouping::By::condition && f < analysis.factors.size(); ++f) {
      if (grouping.by == Grouping::By::content || analysis.factors[f] != grouping.name)
        key.emplace_back(stimulus.levels[f]);
    }
    strata[j] = indices.try_emplace(key, indices.size()).first->second;
  }
  return strata;
}

// The number of a group's stimuli in each stratum.
using StratumCounts = std::map<std::size_t, std::size_t>;

bool have_equal_proportions(const std::vector<StratumCounts>& groups) {
  const StratumCounts& first = groups.front();
  return std::ranges::all_of(groups, [&](const StratumCounts& group) {
    return std::ranges::equal(first, group, [&](const auto& a, const auto& b) {
      return a.first == b.first && a.second * group.begin()->second == b.second * first.begin()->second;
    });
  });
}

}  // namespace

void match_groups(Grouping& grouping, const Analysis& analysis, const std::vector<double>& scores) {
  if (grouping.by == Grouping::By::stimulus) return;
  const std::vector<std::size_t> strata = index_strata(grouping, analysis);
  std::vector<StratumCounts> counts;
  std::vector<std::size_t> stratum_group_counts(strata.size());
  std::size_t stimulus_count = 0;
  // A stimulus that nobody named correctly has no score, but it must count in the error rate.
  const bool requires_score = !analysis.has_details<NamingDetails>();
  for (const Group& group : grouping.groups) {
    StratumCounts group_counts;
    for (const std::size_t j : group.members) {
      if (analysis.stimuli[j].is_reference || (requires_score && std::isnan(scores[j]))) continue;
      if (++group_counts[strata[j]] == 1) ++stratum_group_counts[strata[j]];
      ++stimulus_count;
    }
    if (!group_counts.empty()) counts.push_back(std::move(group_counts));
  }
  if (counts.size() < 2 || have_equal_proportions(counts)) return;

  grouping.basis = Grouping::Basis::unmatched;
  if (grouping.by == Grouping::By::content) return;
  const auto is_shared = [&](std::size_t stratum) { return stratum_group_counts[stratum] == counts.size(); };
  std::size_t shared_count = 0;
  for (StratumCounts& group_counts : counts) {
    std::erase_if(group_counts, [&](const auto& entry) { return !is_shared(entry.first); });
    for (const auto& entry : group_counts) shared_count += entry.second;
  }
  if (3 * shared_count < stimulus_count || !have_equal_proportions(counts)) return;

  grouping.basis = Grouping::Basis::shared_subset;
  const auto is_matched = [&](std::size_t j) { return is_shared(strata[j]); };
  for (Group& group : grouping.groups) {
    if (std::ranges::any_of(group.members, is_matched))
      std::erase_if(group.members, [&](std::size_t j) { return !is_matched(j); });
  }
}

std::string describe_grouping_basis(const Grouping& grouping) {
  if (grouping.basis == Grouping::Basis::balanced) return {};
  const std::string groups =
      grouping.by == Grouping::By::factor ? "levels of " + grouping.name : std::format("{}s", grouping.name);
  const std::string_view strata = grouping.by == Grouping::By::factor      ? "contents or other settings"
                                  : grouping.by == Grouping::By::condition ? "contents"
                                                                           : "conditions";
  return std::format("The {} differ in their {}, so {}.", groups, strata,
                     grouping.basis == Grouping::Basis::shared_subset
                         ? "their plain means cover only those that all of them share"
                         : "their plain means are not comparable and are not tested");
}

}  // namespace meshjury::results
