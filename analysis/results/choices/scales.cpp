#include "analysis/results/choices/scales.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <unordered_map>

#include "analysis/statistics/basic/descriptive.h"
#include "core/context.h"
#include "core/error.h"
#include "core/hash.h"
#include "core/text.h"

namespace meshjury::results {
namespace {

constexpr std::size_t max_stimuli_per_scale = 2000;
constexpr std::size_t max_stimuli_for_pair_tests = 100;

std::unordered_map<std::string_view, std::uint32_t> build_id_index(const std::vector<std::string>& ids) {
  std::unordered_map<std::string_view, std::uint32_t> indices;
  for (const std::string& id : ids) indices.emplace(id, indices.size());
  return indices;
}

ScaleDesign make_scale_design(const std::vector<StimulusPresentation>& presentations,
                              const std::vector<std::size_t>& selected_indices) {
  std::vector<std::string_view> observers;
  std::vector<std::string_view> stimuli;
  for (const std::size_t index : selected_indices) {
    observers.push_back(presentations[index].observer);
    stimuli.insert(stimuli.end(), presentations[index].stimuli.begin(), presentations[index].stimuli.end());
  }
  ScaleDesign design{std::string(presentations[selected_indices.front()].content), 0, sort_unique_ids(observers),
                     sort_unique_ids(stimuli)};
  const auto observer_indices = build_id_index(design.observers);
  const auto stimulus_indices = build_id_index(design.stimuli);
  for (const std::size_t index : selected_indices) {
    design.members.push_back({index, observer_indices.at(presentations[index].observer)});
    for (const std::string_view id : presentations[index].stimuli)
      design.members.back().stimuli.push_back(stimulus_indices.at(id));
  }
  return design;
}

std::vector<ScaleDesign> split_connected_parts(const std::vector<StimulusPresentation>& presentations,
                                               ScaleDesign full_design) {
  std::vector<statistics::PairCount> links;
  for (const ScaleDesign::Member& member : full_design.members) {
    for (const std::uint32_t stimulus : member.stimuli) links.push_back({member.stimuli.front(), stimulus, 1});
  }
  const std::vector<std::size_t> groups = statistics::find_connected_components(full_design.stimuli.size(), links);
  std::vector<std::vector<std::size_t>> selected_indices(std::ranges::max(groups) + 1);
  for (const ScaleDesign::Member& member : full_design.members)
    selected_indices[groups[member.stimuli.front()]].push_back(member.presentation_index);
  std::vector<ScaleDesign> parts;
  if (selected_indices.size() == 1) parts.push_back(std::move(full_design));
  while (parts.size() < selected_indices.size()) {
    parts.push_back(make_scale_design(presentations, selected_indices[parts.size()]));
    parts.back().part = static_cast<int>(parts.size());
  }
  return parts;
}

std::string format_content_label(const std::string& content) { return content.empty() ? "the stimuli" : content; }

void add_differences(Scale& scale, const statistics::ScaleEstimate& estimate) {
  if (estimate.resampled.empty() || scale.stimuli.size() > max_stimuli_for_pair_tests) return;
  std::vector<double> p_values;
  for (std::size_t a = 0; a < scale.stimuli.size(); ++a) {
    for (std::size_t b = a + 1; b < scale.stimuli.size(); ++b) {
      p_values.push_back(estimate.compute_difference_p(a, b));
      scale.differences.push_back({a, b, estimate.scores[a] - estimate.scores[b], p_values.back()});
    }
  }
  const std::vector<double> corrected = statistics::adjust_p_values_holm(p_values);
  for (std::size_t i = 0; i < corrected.size(); ++i) scale.differences[i].p_holm = corrected[i];
}

}  // namespace

std::string Scale::format_name() const {
  if (part == 0) return format_content_label(content);
  return content.empty() ? std::format("part {}", part) : std::format("{}, part {}", content, part);
}

std::vector<std::string> sort_unique_ids(std::vector<std::string_view> ids) {
  std::unordered_map<std::string_view, std::uint32_t> seen;
  std::erase_if(ids, [&](std::string_view id) { return !seen.try_emplace(id).second; });
  std::ranges::sort(ids, is_naturally_less);
  return {ids.begin(), ids.end()};
}

std::uint32_t find_id_index(const std::vector<std::string>& ids, std::string_view id) {
  return static_cast<std::uint32_t>(std::lower_bound(ids.begin(), ids.end(), id, is_naturally_less) - ids.begin());
}

std::vector<StimulusPresentation> list_presentations(const std::vector<Choice>& choices) {
  std::vector<StimulusPresentation> presentations;
  presentations.reserve(choices.size());
  for (const Choice& choice : choices) presentations.push_back({choice.observer, choice.content, {choice.a, choice.b}});
  return presentations;
}

std::vector<StimulusPresentation> list_presentations(const std::vector<Ranking>& rankings) {
  std::vector<StimulusPresentation> presentations;
  presentations.reserve(rankings.size());
  for (const Ranking& ranking : rankings)
    presentations.push_back({ranking.observer, ranking.content, {ranking.stimuli.begin(), ranking.stimuli.end()}});
  return presentations;
}

std::vector<ScaleDesign> split_into_scales(const std::vector<StimulusPresentation>& presentations,
                                           std::vector<std::string>& notes) {
  std::map<std::string_view, std::vector<std::size_t>> indices_by_content;
  std::vector<std::string_view> contents;
  for (std::size_t index = 0; index < presentations.size(); ++index) {
    const std::vector<std::string_view>& stimuli = presentations[index].stimuli;
    if (stimuli.size() < 2 || stimuli[0] == stimuli[1]) continue;
    indices_by_content[presentations[index].content].push_back(index);
    contents.push_back(presentations[index].content);
  }
  if (contents.empty()) throw InputError("there is no trial of two different stimuli, so nothing can be scaled");
  if (contents.size() < presentations.size()) {
    notes.push_back(std::format("Left out: {} without two different stimuli.",
                                format_count(presentations.size() - contents.size(), "trial")));
  }
  std::vector<ScaleDesign> designs;
  for (const std::string& content : sort_unique_ids(std::move(contents))) {
    std::vector<std::string> descriptions;
    for (ScaleDesign& part :
         split_connected_parts(presentations, make_scale_design(presentations, indices_by_content[content]))) {
      if (part.stimuli.size() > max_stimuli_per_scale) {
        throw InputError("{}: {} stimuli are linked by trials, and one scale may hold {} at most",
                         format_content_label(content), part.stimuli.size(), max_stimuli_per_scale);
      }
      descriptions.push_back(std::format("part {} ({})", part.part, join_truncated(part.stimuli, 4)));
      designs.push_back(std::move(part));
    }
    if (descriptions.size() > 1) {
      notes.push_back(std::format("The design of {} is disconnected. {}: {}.", format_content_label(content),
                                  disconnection_explanation, join_truncated(descriptions)));
    }
  }
  return designs;
}

statistics::ScaleEstimate fit_scale_results(Scale& scale, const ScaleDesign& design,
                                            const statistics::ScaleProblem& problem, const ChoiceOptions& options) {
  scale = {design.content, design.part, design.observers.size()};
  statistics::ScaleEstimate estimate = statistics::estimate_scale(problem, options.bootstrap_sample_count,
                                                                  derive_seed(options.seed, scale.format_name()));
  scale.ml_estimate_exists = estimate.ml_exists;
  const bool is_normal = problem.prior.kind == statistics::ScalePrior::Kind::normal;
  scale.prior = estimate.used_estimator ? "pwcmp" : !estimate.used_prior ? "none" : is_normal ? "normal" : "pseudo";
  scale.interval = estimate.resampled.empty() ? "none"
                                              : std::format("Student's t on {} bootstrap samples of the observers",
                                                            options.bootstrap_sample_count);
  scale.prior_resample_count = estimate.prior_resample_count;

  const std::size_t reference =
      std::ranges::find(design.stimuli, options.reference.empty() ? design.content : options.reference) -
      design.stimuli.begin();
  for (std::size_t i = 0; i < design.stimuli.size(); ++i) {
    const double score = estimate.scores[i];
    const auto [low, high] = estimate.compute_interval(i);
    ScaledStimulus stimulus{
        design.stimuli[i], i == reference, 0, score, low, high, std::sqrt(estimate.model_covariance(i, i))};
    if (reference < design.stimuli.size()) {
      stimulus.from_reference = score - estimate.scores[reference];
      stimulus.from_reference_low = estimate.compute_interval(i, reference)[0];
      stimulus.from_reference_high = estimate.compute_interval(i, reference)[1];
    }
    scale.stimuli.push_back(std::move(stimulus));
  }
  for (const ScaleDesign::Member& member : design.members) {
    for (const std::uint32_t stimulus : member.stimuli) ++scale.stimuli[stimulus].n;
  }
  add_differences(scale, estimate);
  return estimate;
}

void add_scale_notes(const std::vector<const Scale*>& scales, const ChoiceOptions& options,
                     std::vector<std::string>& notes, const Context& context) {
  std::vector<std::string> unbounded;
  std::vector<std::string> single_observer_scales;
  bool has_reference = false;
  for (const Scale* scale : scales) {
    if (!scale->ml_estimate_exists) unbounded.push_back(scale->format_name());
    if (scale->observer_count < 2) single_observer_scales.push_back(scale->format_name());
    has_reference = has_reference || std::ranges::any_of(scale->stimuli, &ScaledStimulus::is_reference);
  }
  if (!options.reference.empty() && !has_reference) {
    throw InputError("{}: no stimulus is called '{}'", context.get_setting_name(reference_setting), options.reference);
  }
  if (!unbounded.empty()) {
    notes.push_back(
        std::format("No maximum-likelihood estimate exists for {}: some stimuli won every trial against the rest. Only "
                    "a weak prior "
                    "keeps those gaps finite. Their order is what was seen, but they may be far larger than shown.",
                    join_truncated(unbounded)));
  }
  if (!single_observer_scales.empty()) {
    notes.push_back(
        std::format("Only one observer judged {}, so there is no interval: the scores describe that person.",
                    join_truncated(single_observer_scales)));
  }
}

}  // namespace meshjury::results
