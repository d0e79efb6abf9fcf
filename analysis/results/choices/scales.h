#pragma once

// Code common to choices and rankings: splitting the trials into scales, and estimating each scale.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/results/choices.h"
#include "analysis/results/rankings.h"
#include "analysis/statistics/choices/bootstrap.h"
#include "analysis/statistics/choices/ranked.h"
#include "core/context.h"

namespace meshjury::results {

/// Part of each note about a disconnected content, by which add_preferences() finds the notes that it replaces.
inline constexpr std::string_view disconnection_explanation =
    "No trial links these parts, so each is scaled apart and their scores cannot be compared";

/// The stimuli that one observer saw together in a trial.
struct StimulusPresentation {
  std::string_view observer, content;
  std::vector<std::string_view> stimuli;
};

/// The presentations of one scale. Its observers and stimuli are indexed in natural order of their ids.
struct ScaleDesign {
  struct Member {
    std::size_t presentation_index = 0;
    std::uint32_t observer = 0;
    std::vector<std::uint32_t> stimuli;
  };

  std::string content;
  int part = 0;
  std::vector<std::string> observers, stimuli;
  std::vector<Member> members;
};

/// Both return one presentation for each response. The results refer to the responses' strings.
std::vector<StimulusPresentation> list_presentations(const std::vector<Choice>& choices);
std::vector<StimulusPresentation> list_presentations(const std::vector<Ranking>& rankings);

/// Returns `ranking` with the indices of `member`, which describes its presentation.
statistics::RankedTrial make_ranked_trial(const ScaleDesign::Member& member, const Ranking& ranking);

/// Returns one design for each connected part of each content. Presentations of fewer than two different stimuli are
/// omitted. Omissions and disconnected contents each add a note. Throws InputError if no presentation remains, or a
/// scale has more than 2,000 stimuli.
std::vector<ScaleDesign> split_into_scales(const std::vector<StimulusPresentation>& presentations,
                                           std::vector<std::string>& notes);

/// Returns the distinct `ids` in natural order.
std::vector<std::string> sort_unique_ids(std::vector<std::string_view> ids);

/// Returns the index of `id` in `ids`, which must come from sort_unique_ids.
std::uint32_t find_id_index(const std::vector<std::string>& ids, std::string_view id);

/// Fits and bootstraps the scale, and fills in all members of `scale`.
statistics::ScaleEstimate fit_scale_results(Scale& scale, const ScaleDesign& design,
                                            const statistics::ScaleProblem& problem, const ChoiceOptions& options);

/// Adds notes on scores that depend on a prior or have no interval. Throws InputError if no scale has
/// `options.reference`.
void add_scale_notes(const std::vector<const Scale*>& scales, const ChoiceOptions& options,
                     std::vector<std::string>& notes, const Context& context);

}  // namespace meshjury::results
