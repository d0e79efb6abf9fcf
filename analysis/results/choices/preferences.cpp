#include "analysis/results/preferences.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>
#include <map>
#include <ranges>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "analysis/results/analysis.h"
#include "analysis/results/choices/scales.h"
#include "analysis/results/order.h"
#include "core/text.h"

namespace meshjury::results {
namespace {

template <typename Key>
std::uint32_t intern_preference_key(std::map<Key, std::uint32_t>& indices, Key key) {
  return indices.try_emplace(std::move(key), static_cast<std::uint32_t>(indices.size())).first->second;
}

/// Converts ids to indices into Analysis::stimuli, and omits the stimuli that are not there.
class PreferenceTrialIndexer {
 public:
  explicit PreferenceTrialIndexer(const Analysis& analysis) {
    for (std::uint32_t i = 0; i < analysis.stimuli.size(); ++i)
      stimuli_[{analysis.stimuli[i].content, analysis.stimuli[i].stimulus}] = i;
  }

  std::vector<statistics::PairedTrial> index_trials(std::span<const Choice> choices) {
    std::vector<statistics::PairedTrial> trials;
    trials.reserve(choices.size());
    for (const Choice& choice : choices) {
      const auto a = stimuli_.find({choice.content, choice.a});
      const auto b = stimuli_.find({choice.content, choice.b});
      if (a == stimuli_.end() || b == stimuli_.end() || a == b) continue;
      trials.push_back({intern_observer(choice.observer), a->second, b->second, choice.a_wins});
    }
    return trials;
  }

  std::vector<statistics::RankedTrial> index_trials(std::span<const Ranking> rankings) {
    std::vector<statistics::RankedTrial> trials;
    trials.reserve(rankings.size());
    for (const Ranking& ranking : rankings) {
      statistics::RankedTrial trial{intern_observer(ranking.observer)};
      for (const std::size_t i : argsort_by_score(ranking.ranks, false)) {
        const auto stimulus = stimuli_.find({ranking.content, ranking.stimuli[i]});
        if (stimulus == stimuli_.end()) continue;
        trial.stimuli.push_back(stimulus->second);
        trial.ranks.push_back(ranking.ranks[i]);  // preferences depend only on the order and the ties
      }
      trials.push_back(std::move(trial));
    }
    return trials;
  }

 private:
  std::uint32_t intern_observer(std::string_view id) { return intern_preference_key(observers_, id); }

  std::map<std::pair<std::string_view, std::string_view>, std::uint32_t> stimuli_;
  std::map<std::string_view, std::uint32_t> observers_;
};

std::vector<std::string> list_contending_levels(const Analysis& analysis, std::size_t factor) {
  std::set<std::string, decltype(&is_level_less)> levels(is_level_less);
  for (const StimulusResult& stimulus : analysis.stimuli) {
    if (!stimulus.is_reference && !stimulus.levels[factor].empty()) levels.insert(stimulus.levels[factor]);
  }
  return {levels.begin(), levels.end()};
}

std::vector<statistics::FactorStimulus> make_factor_stimuli(const Analysis& analysis, std::size_t factor,
                                                            const std::vector<std::string>& levels) {
  std::map<std::string_view, std::uint32_t> contents;
  std::map<std::vector<std::string>, std::uint32_t> strata;
  std::vector<statistics::FactorStimulus> stimuli;
  stimuli.reserve(analysis.stimuli.size());
  for (const StimulusResult& stimulus : analysis.stimuli) {
    std::vector<std::string> other_levels = stimulus.levels;
    other_levels[factor].clear();
    // The viewing conditions of one object, such as cat@front and cat@back, are not independent contents.
    const std::string_view object = std::string_view(stimulus.content).substr(0, stimulus.content.find('@'));
    stimuli.push_back({.content = intern_preference_key(contents, object),
                       .stratum = intern_preference_key(strata, std::move(other_levels))});
    if (stimulus.is_reference || stimulus.levels[factor].empty()) continue;
    stimuli.back().level = static_cast<std::uint32_t>(
        std::ranges::lower_bound(levels, stimulus.levels[factor], is_level_less) - levels.begin());
  }
  return stimuli;
}

void adjust_preference_p(std::vector<LevelPreference>& preferences,
                         statistics::PreferenceTest statistics::Preference::* test, double LevelPreference::* p_holm) {
  auto tested = preferences | std::views::filter([&](const LevelPreference& preference) {
                  return !std::isnan((preference.estimate.*test).p);
                });
  std::vector<double> p_values;
  p_values.reserve(preferences.size());
  for (const LevelPreference& preference : tested) p_values.push_back((preference.estimate.*test).p);
  const std::vector<double> adjusted = statistics::adjust_p_values_holm(p_values);
  std::size_t index = 0;
  for (LevelPreference& preference : tested) preference.*p_holm = adjusted[index++];
}

template <typename Trial>
std::vector<LevelPreference> estimate_level_preferences(std::span<const Trial> trials, const Analysis& analysis) {
  const auto indexed_trials = PreferenceTrialIndexer(analysis).index_trials(trials);
  std::vector<LevelPreference> preferences;
  for (std::size_t factor = 0; factor < analysis.factors.size(); ++factor) {
    const std::vector<std::string> levels = list_contending_levels(analysis, factor);
    if (levels.size() < 2) continue;
    for (const statistics::Preference& estimate :
         statistics::estimate_preferences(indexed_trials, make_factor_stimuli(analysis, factor, levels))) {
      preferences.push_back({analysis.factors[factor], levels[estimate.level_a], levels[estimate.level_b], estimate});
    }
  }
  adjust_preference_p(preferences, &statistics::Preference::test, &LevelPreference::p_holm);
  adjust_preference_p(preferences, &statistics::Preference::test_for_fixed_contents,
                      &LevelPreference::p_holm_for_fixed_contents);
  return preferences;
}

LevelPreference::Verdict decide_preference_verdict(const LevelPreference& screened, const LevelPreference& unscreened) {
  using Verdict = LevelPreference::Verdict;
  if (!screened.estimate.is_matched) return Verdict::confounded;
  const bool has_same_sign = (screened.estimate.a_preferred > 0.5) == (unscreened.estimate.a_preferred > 0.5);
  if (screened.p_holm < 0.05)
    return has_same_sign && unscreened.p_holm < 0.05 ? Verdict::significant : Verdict::depends_on_screening;
  return has_same_sign && screened.p_holm_for_fixed_contents < 0.05 && unscreened.p_holm_for_fixed_contents < 0.05
             ? Verdict::significant_for_fixed_contents
             : Verdict::not_significant;
}

/// Returns the factors that are constant within every scale and distinguish the scales of each content, or an empty
/// list if the factors do not explain the disconnection.
std::vector<std::string> find_stratifying_factors(const Analysis& analysis) {
  std::vector<bool> is_constant(analysis.factors.size(), true);
  std::map<std::string_view, std::vector<const StimulusResult*>> parts_by_content;
  std::size_t offset = 0;
  for (const Scale* scale : analysis.get_scales()) {
    const std::span stimuli = std::span(analysis.stimuli).subspan(offset, scale->stimuli.size());
    offset += stimuli.size();
    parts_by_content[scale->content].push_back(&stimuli.front());
    for (const StimulusResult& stimulus : stimuli) {
      for (std::size_t f = 0; f < is_constant.size(); ++f)
        is_constant[f] = is_constant[f] && stimulus.levels[f] == stimuli.front().levels[f];
    }
  }
  std::set<std::string> factors;
  for (const auto& [content, parts] : parts_by_content) {
    std::set<std::vector<std::string>> strata;
    for (const StimulusResult* part : parts) {
      std::vector<std::string> levels = part->levels;
      for (std::size_t f = 0; f < levels.size(); ++f) {
        if (!is_constant[f]) levels[f].clear();
        if (is_constant[f] && levels[f] != parts.front()->levels[f]) factors.insert(analysis.factors[f]);
      }
      if (!strata.insert(std::move(levels)).second) return {};
    }
  }
  return {factors.begin(), factors.end()};
}

void replace_disconnection_notes(Analysis& analysis) {
  const std::vector<std::string> factors = find_stratifying_factors(analysis);
  if (factors.empty()) return;
  std::erase_if(analysis.notes, [](const std::string& note) { return note.contains(disconnection_explanation); });
  analysis.notes.push_back(
      std::format("Stimuli were compared only at equal {0}, so scores are comparable only within one content and {0}.",
                  join_strings(factors, " and ")));
}

template <typename Trial>
void add_trial_preferences(std::span<const Trial> kept_trials, std::span<const Trial> all_trials, Analysis& analysis) {
  if (analysis.factors.empty()) return;
  analysis.preferences = estimate_level_preferences(kept_trials, analysis);
  const std::vector<LevelPreference> unscreened =
      kept_trials.size() == all_trials.size() ? analysis.preferences : estimate_level_preferences(all_trials, analysis);
  const auto get_key = [](const LevelPreference& entry) { return std::tie(entry.factor, entry.a, entry.b); };
  // Both lists have the same order, and `unscreened` has every pair of the other.
  auto match = unscreened.begin();
  for (LevelPreference& preference : analysis.preferences) {
    match = std::ranges::find(match, unscreened.end(), get_key(preference), get_key);
    preference.verdict = decide_preference_verdict(preference, match == unscreened.end() ? LevelPreference() : *match);
  }
  replace_disconnection_notes(analysis);
}

}  // namespace

void add_preferences(std::span<const Choice> kept_trials, std::span<const Choice> all_trials, Analysis& analysis) {
  add_trial_preferences(kept_trials, all_trials, analysis);
}

void add_preferences(std::span<const Ranking> kept_trials, std::span<const Ranking> all_trials, Analysis& analysis) {
  add_trial_preferences(kept_trials, all_trials, analysis);
}

}  // namespace meshjury::results
