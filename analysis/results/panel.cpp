#include "analysis/results/panel.h"

#include <algorithm>
#include <format>

#include "core/error.h"
#include "core/text.h"

namespace meshjury::results {

void move_labels_into(tables::Labels labels, Analysis& analysis) {
  analysis.factors = std::move(labels.factors);
  analysis.stimuli.reserve(labels.stimuli.size());
  for (tables::StimulusLabel& label : labels.stimuli) {
    analysis.stimuli.push_back(
        {std::move(label.id), std::move(label.content), label.is_reference, std::move(label.levels)});
  }
  for (std::string& id : labels.observers) analysis.observers.push_back({.observer = std::move(id)});
  analysis.notes.append_range(labels.notes);
}

std::string resolve_option(std::string_view option, const std::string& requested,
                           const std::vector<std::string>& allowed, std::string_view responses) {
  if (requested.empty()) return allowed.front();
  if (std::ranges::contains(allowed, requested)) return requested;
  throw InputError("{} {} does not apply to {}. Possible here: {}.", option, requested, responses,
                   join_strings(allowed, ", "));
}

std::vector<bool> finalize_rejections(Analysis& analysis) {
  const bool all_rejected = std::ranges::all_of(analysis.observers, [](const ObserverResult& observer) {
    return observer.rejected || observer.response_count == 0;
  });
  if (all_rejected) {
    analysis.notes.emplace_back("The screening would reject every observer, so all are kept.");
  }
  std::vector<bool> rejected;
  for (ObserverResult& observer : analysis.observers) {
    if (all_rejected) observer = {.observer = observer.observer, .response_count = observer.response_count};
    rejected.push_back(observer.rejected);
  }
  return rejected;
}

void add_panel_notes(const statistics::Votes& kept, Analysis& analysis) {
  std::vector<std::string> unscored;
  std::size_t single_observer_count = 0;
  std::size_t unanimous_count = 0;
  for (const StimulusResult& stimulus : analysis.stimuli) {
    if (stimulus.estimate.n == 0) unscored.push_back(stimulus.stimulus);
    if (stimulus.estimate.n == 1) ++single_observer_count;
    if (stimulus.estimate.sd < 1e-12 && !(analysis.model == "dmos" && stimulus.is_reference)) ++unanimous_count;
  }
  const std::size_t observer_count = statistics::count_voters(kept);
  const std::size_t scored_count = analysis.stimuli.size() - unscored.size();
  const auto format_stimulus_count = [](std::size_t count) { return format_count(count, "stimulus", "stimuli"); };
  const auto add_note = [&](std::string sentence) { analysis.notes.push_back(std::move(sentence)); };

  if (!unscored.empty()) add_note(std::format("No usable response is left for {}.", join_truncated(unscored)));
  if (observer_count == 1) {
    return add_note("There is one observer: the scores are that person's own, with no interval, screening or test.");
  }
  if (single_observer_count > 0 && single_observer_count == scored_count) {
    return add_note(
        "No two observers judged the same stimulus. Each score is one person's, with no interval, and what "
        "differs between stimuli cannot be told from what differs between people.");
  }
  if (single_observer_count > 0)
    add_note(std::format("There is no interval for {} that only one observer judged.",
                         format_stimulus_count(single_observer_count)));
  if (unanimous_count > 0) {
    add_note(
        std::format("All observers agree exactly on {}. {}",
                    unanimous_count == scored_count ? "every stimulus" : format_stimulus_count(unanimous_count),
                    analysis.has_details<RatingDetails>()
                        ? "The interval there allows for the dissenting votes that a panel of this size can miss."
                        : "The interval there has no width, which shows no spread among these observers and does not "
                          "mean that the score is certain."));
  }
  if (const std::size_t panel_count = statistics::count_separate_panels(kept);
      panel_count > 1 && !analysis.has_details<NamingDetails>()) {
    add_note(
        std::format("The observers fall into {} groups with no stimulus in common. A difference between the groups' "
                    "stimuli may be a difference between the people.",
                    panel_count));
  }
  if (observer_count > 0 && observer_count < 15 && !analysis.has_details<NamingDetails>()) {
    add_note(std::format("With {} observers the study is informal by BT.500, which asks for 15.", observer_count));
  }
}

}  // namespace meshjury::results
