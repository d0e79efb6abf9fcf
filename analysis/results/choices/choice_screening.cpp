#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/results/choices/scales.h"
#include "analysis/results/observer_screening.h"
#include "analysis/statistics/screening/auto_choices.h"

namespace meshjury::results {
namespace {

/// The valid presentations of all scales, with study-wide indices of observers and stimuli.
struct StudyDesign {
  std::size_t stimulus_count = 0;
  std::vector<ScaleDesign::Member> members;
};

std::vector<std::string> list_observer_ids(const Analysis& analysis) {
  std::vector<std::string> ids;
  ids.reserve(analysis.observers.size());
  for (const ObserverResult& observer : analysis.observers) ids.push_back(observer.observer);
  return ids;
}

StudyDesign make_study_design(const std::vector<StimulusPresentation>& presentations, const Analysis& analysis) {
  const std::vector<std::string> ids = list_observer_ids(analysis);
  std::vector<std::string> ignored_notes;  // the fit of the scales reports them
  StudyDesign study;
  study.members.reserve(presentations.size());
  for (ScaleDesign& design : split_into_scales(presentations, ignored_notes)) {
    std::vector<std::uint32_t> observer_indices;
    observer_indices.reserve(design.observers.size());
    for (const std::string& id : design.observers) observer_indices.push_back(find_id_index(ids, id));
    for (ScaleDesign::Member& member : design.members) {
      member.observer = observer_indices[member.observer];
      for (std::uint32_t& stimulus : member.stimuli) stimulus += static_cast<std::uint32_t>(study.stimulus_count);
      study.members.push_back(std::move(member));
    }
    study.stimulus_count += design.stimuli.size();
  }
  return study;
}

template <typename Response>
std::vector<Response> remove_rejected_responses(std::vector<Response> responses, const Analysis& analysis) {
  if (analysis.count_rejected_observers() == 0) return responses;
  const std::vector<std::string> ids = list_observer_ids(analysis);
  std::erase_if(responses, [&](const Response& response) {
    return analysis.observers[find_id_index(ids, response.observer)].rejected;
  });
  return responses;
}

}  // namespace

std::vector<Choice> screen_choice_observers(const std::vector<Choice>& choices, const Options& options,
                                            Analysis& analysis) {
  if (analysis.screening == "none" || analysis.observers.size() < 2) return choices;
  const StudyDesign study = make_study_design(list_presentations(choices), analysis);
  std::vector<statistics::PairedTrial> trials;
  trials.reserve(study.members.size());
  for (const auto& [presentation_index, observer, stimuli] : study.members)
    trials.push_back({observer, stimuli[0], stimuli[1], choices[presentation_index].a_wins});
  record_verdicts(statistics::screen_choices(study.stimulus_count, analysis.observers.size(), trials,
                                             list_check_tallies(options, analysis)),
                  analysis);
  return remove_rejected_responses(choices, analysis);
}

std::vector<Ranking> screen_ranking_observers(const std::vector<Ranking>& rankings, const Options& options,
                                              Analysis& analysis) {
  if (analysis.screening == "none" || analysis.observers.size() < 2) return rankings;
  const StudyDesign study = make_study_design(list_presentations(rankings), analysis);
  std::vector<statistics::RankedTrial> trials;
  trials.reserve(study.members.size());
  for (const ScaleDesign::Member& member : study.members)
    trials.push_back(make_ranked_trial(member, rankings[member.presentation_index]));
  record_verdicts(statistics::screen_rankings(study.stimulus_count, analysis.observers.size(), trials,
                                              list_check_tallies(options, analysis)),
                  analysis);
  return remove_rejected_responses(rankings, analysis);
}

void insert_rejected_observers(const std::vector<Choice>& all_choices, const Analysis& analysis,
                               ChoiceResults& details) {
  if (analysis.count_rejected_observers() == 0) return;
  const std::vector<std::string> ids = list_observer_ids(analysis);
  std::vector<ChoiceObserver> observers;
  observers.reserve(ids.size());
  for (const std::string& id : ids) observers.push_back({.observer = id, .side = {.expected_a_wins = undefined}});
  for (const Choice& choice : all_choices) {
    if (!choice.has_sides || choice.a_wins == 0.5 || choice.a == choice.b) continue;
    SideBias& side = observers[find_id_index(ids, choice.observer)].side;
    ++side.trial_count;
    side.a_wins += choice.a_wins > 0 ? 1 : 0;
  }
  for (const ChoiceObserver& kept : details.observers) observers[find_id_index(ids, kept.observer)] = kept;
  details.observers = std::move(observers);
}

}  // namespace meshjury::results
