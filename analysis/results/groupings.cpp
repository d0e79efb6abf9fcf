#include "analysis/results/groupings.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <future>
#include <map>
#include <memory>
#include <ranges>
#include <unordered_set>
#include <vector>

#include "analysis/results/factor_effects.h"
#include "analysis/results/group_matching.h"
#include "analysis/results/order.h"
#include "analysis/statistics/ratings/group_means.h"
#include "core/context.h"
#include "core/error.h"
#include "core/text.h"

namespace meshjury::results {
namespace {

constexpr std::size_t default_max_tested_pairs = 2000;
constexpr std::size_t max_tested_pairs = 200'000;

using Levels = std::vector<std::string>;

// A stimulus with no key belongs to no group.
Grouping group_by_keys(Grouping::By by, std::string name, const std::vector<Levels>& keys) {
  std::map<Levels, std::vector<std::size_t>, LevelsLess> members;
  std::vector<std::size_t>* last = nullptr;
  for (std::size_t j = 0; j < keys.size(); ++j) {
    if (keys[j].empty()) continue;
    if (!last || keys[j] != keys[last->back()]) last = &members[keys[j]];
    last->push_back(j);
  }
  Grouping grouping{.by = by, .name = std::move(name)};
  for (auto& [key, indices] : members) {
    Levels named = key;
    std::erase(named, std::string());
    std::ranges::stable_partition(named, [](const std::string& level) { return !parse_number(level); });
    grouping.groups.push_back({.name = named.empty() ? "reference" : join_strings(named, " / "),
                               .levels = by == Grouping::By::condition ? key : Levels(),
                               .members = std::move(indices)});
  }
  return grouping;
}

// Returns "noise" for the stimulus cat-noise of the content cat.
std::string strip_content_prefix(const StimulusResult& stimulus) {
  const std::string& id = stimulus.stimulus;
  const std::size_t end = stimulus.content.size();
  const bool prefixed =
      end > 0 && id.size() > end + 1 && id.starts_with(stimulus.content) && (id[end] == '-' || id[end] == '_');
  return prefixed ? id.substr(end + 1) : id;
}

// A stimulus without levels forms a condition named by its id, so that a ranking of the conditions includes it.
Grouping group_by_condition(const Analysis& analysis) {
  std::vector<Levels> keys;
  keys.reserve(analysis.stimuli.size());
  for (const StimulusResult& stimulus : analysis.stimuli) {
    Levels& key = keys.emplace_back(stimulus.levels);
    if (analysis.factors.empty()) {
      key = {stimulus.stimulus == stimulus.content ? "" : stimulus.stimulus};
    } else if (!stimulus.is_reference && std::ranges::all_of(key, &std::string::empty)) {
      key.push_back(strip_content_prefix(stimulus));
    }
  }
  Grouping grouping = group_by_keys(Grouping::By::condition, "condition", keys);
  for (Group& group : grouping.groups) group.levels.resize(analysis.factors.size());
  return grouping;
}

bool has_duplicate_ids(const std::vector<StimulusResult>& stimuli) {
  std::unordered_set<std::string_view> ids(2 * stimuli.size());
  return !std::ranges::all_of(stimuli, [&](const StimulusResult& s) { return ids.insert(s.stimulus).second; });
}

std::vector<Grouping> build_groupings(const Analysis& analysis, bool by_content) {
  std::vector<Grouping> groupings;
  const auto add_grouping = [&](Grouping::By by, const std::string& name, auto get_key) {
    std::vector<Levels> keys;
    keys.reserve(analysis.stimuli.size());
    for (const StimulusResult& stimulus : analysis.stimuli) {
      keys.push_back(get_key(stimulus).empty() ? Levels() : Levels{get_key(stimulus)});
    }
    groupings.push_back(group_by_keys(by, name, keys));
  };
  if (by_content) add_grouping(Grouping::By::content, "content", [](const StimulusResult& s) { return s.content; });
  for (std::size_t f = 0; f < analysis.factors.size(); ++f) {
    add_grouping(Grouping::By::factor, analysis.factors[f], [&](const StimulusResult& s) { return s.levels[f]; });
  }
  if (!analysis.factors.empty() || has_duplicate_ids(analysis.stimuli))
    groupings.push_back(group_by_condition(analysis));
  std::erase_if(groupings, [&](const Grouping& grouping) {
    return grouping.groups.empty() ||
           (grouping.by == Grouping::By::content && grouping.groups.size() == analysis.stimuli.size());
  });
  return groupings;
}

std::size_t count_group_pairs(std::size_t count) { return count * (count - 1) / 2; }

std::size_t get_max_pair_count(const Options& options) {
  return options.all_pairs ? max_tested_pairs : default_max_tested_pairs;
}

// The sets of groups within which every pair is tested.
using Families = std::vector<std::vector<std::size_t>>;

Families make_single_family(std::size_t group_count, const Options& options) {
  if (count_group_pairs(group_count) > get_max_pair_count(options)) return {};
  Families families(1);
  for (std::size_t i = 0; i < group_count; ++i) families.front().push_back(i);
  return families;
}

Families make_content_families(const Analysis& analysis, const Options& options) {
  std::map<std::string_view, std::vector<std::size_t>> contents;
  for (std::size_t j = 0; j < analysis.stimuli.size(); ++j) contents[analysis.stimuli[j].content].push_back(j);
  Families families;
  std::size_t pair_count = 0;
  for (auto& [content, members] : contents) {
    pair_count += count_group_pairs(members.size());
    families.push_back(std::move(members));
  }
  return pair_count <= get_max_pair_count(options) ? families : Families();
}

void estimate_groups(Grouping& grouping, const Families& families, statistics::GroupAverager& averager) {
  std::vector<statistics::GroupMean> means;
  for (Group& group : grouping.groups) {
    statistics::GroupMean mean = averager.compute_group_mean(group.members);
    group.estimate = mean.estimate;
    if (!families.empty()) means.push_back(std::move(mean));
  }
  std::vector<double> p_values;
  for (const std::vector<std::size_t>& family : families) {
    for (auto a = family.begin(); a != family.end(); ++a) {
      for (auto b = a + 1; b != family.end(); ++b) {
        const auto [estimate, p] = averager.compare_means(means[*a], means[*b]);
        grouping.differences.push_back({.a = *a, .b = *b, .estimate = estimate, .p = p});
        p_values.push_back(p);
      }
    }
  }
  p_values = statistics::adjust_p_values_holm(p_values);
  for (std::size_t i = 0; i < p_values.size(); ++i) grouping.differences[i].p_holm = p_values[i];
}

void add_groupings(std::vector<Grouping> groupings, const statistics::Votes& votes, const std::vector<double>& scores,
                   std::string_view units, const Options& options, Analysis& analysis) {
  statistics::GroupAverager averager(votes, scores);
  for (Grouping& grouping : groupings) {
    match_groups(grouping, analysis, scores);
    Families families = make_single_family(grouping.groups.size(), options);
    if (grouping.basis == Grouping::Basis::unmatched) families.clear();
    const bool narrowed = families.empty() && grouping.by == Grouping::By::stimulus;
    if (narrowed) families = make_content_families(analysis, options);
    estimate_groups(grouping, families, averager);
    if (!grouping.differences.empty()) {
      grouping.test =
          std::format("t-tests paired by {}{}, with Holm's correction for {}", units,
                      narrowed ? ", within each content" : "", format_count(grouping.differences.size(), "pair"));
    }
    analysis.groupings.push_back(std::move(grouping));
  }
}

}  // namespace

std::vector<std::string> make_unique_stimulus_names(const std::vector<StimulusResult>& stimuli) {
  const bool with_content = has_duplicate_ids(stimuli);
  return stimuli | std::views::transform([&](const StimulusResult& s) {
           return with_content ? s.content + " / " + s.stimulus : s.stimulus;
         }) |
         std::ranges::to<std::vector>();
}

void add_group_means(const statistics::Votes& votes, const Options& options, Analysis& analysis,
                     const Context& context) {
  std::future<std::shared_ptr<const FactorEffects>> effects;
  if (analysis.has_details<RatingDetails>() && !analysis.factors.empty()) {
    effects = std::async(std::launch::async,
                         [&] { return fit_factor_effects(votes, analysis.stimuli, analysis.factors.size()); });
  }
  std::vector<Grouping> groupings = build_groupings(analysis, true);
  const std::size_t stimulus_count = analysis.stimuli.size();
  if (!make_single_family(stimulus_count, options).empty() || !make_content_families(analysis, options).empty()) {
    Grouping& stimulus_grouping = groupings.emplace_back(Grouping{.by = Grouping::By::stimulus, .name = "stimulus"});
    for (std::string& name : make_unique_stimulus_names(analysis.stimuli)) {
      stimulus_grouping.groups.push_back({.name = std::move(name), .members = {stimulus_grouping.groups.size()}});
    }
  } else if (options.all_pairs) {
    throw InputError("{}: {} stimuli make more than {} pairs, which is the limit",
                     context.get_setting_name(all_pairs_setting), stimulus_count, max_tested_pairs);
  }
  add_groupings(std::move(groupings), votes, analysis.get_scores(), "observer", options, analysis);
  if (effects.valid()) analysis.factor_effects = effects.get();
}

void add_means_over_contents(const std::vector<double>& scores, const Options& options, Analysis& analysis) {
  statistics::Votes votes{.stimulus_count = analysis.stimuli.size()};
  std::map<std::string_view, std::uint32_t> contents;
  for (std::uint32_t j = 0; j < votes.stimulus_count; ++j) {
    const StimulusResult& stimulus = analysis.stimuli[j];
    const std::uint32_t content = contents.try_emplace(stimulus.content, contents.size()).first->second;
    if (!std::isnan(scores[j])) votes.list.push_back({j, content, 0, scores[j]});
  }
  votes.observer_count = contents.size();
  add_groupings(build_groupings(analysis, false), votes, scores, "content", options, analysis);
}

}  // namespace meshjury::results
