#include "analysis/report/privacy/stimulus_paths.h"

#include <algorithm>
#include <optional>
#include <variant>

#include "analysis/results/rankings.h"
#include "analysis/results/thresholds.h"
#include "core/shared_paths.h"

namespace meshjury::report {
namespace {

template <typename... Ids>
void relativize_ids(const std::string& directory, Ids&... ids) {
  const auto relativize = [&](std::string& id) {
    if (id.starts_with(directory)) id = remove_home_directory(id, directory.size());
  };
  (relativize(ids), ...);
}

void relativize_scale(results::Scale& scale, const std::string& directory) {
  relativize_ids(directory, scale.content);
  for (results::ScaledStimulus& stimulus : scale.stimuli) relativize_ids(directory, stimulus.stimulus);
}

}  // namespace

std::string find_stimulus_directory(const results::Analysis& analysis) {
  std::optional<std::string_view> common_prefix;
  for (const results::StimulusResult& stimulus : analysis.stimuli) {
    for (const std::string_view id : {std::string_view(stimulus.stimulus), std::string_view(stimulus.content)}) {
      if (!starts_with_root(id)) continue;
      const std::string_view prefix = common_prefix.value_or(id);
      common_prefix = prefix.substr(0, std::ranges::mismatch(prefix, id).in1 - prefix.begin());
    }
  }
  return common_prefix ? std::string(common_prefix->substr(0, common_prefix->find_last_of("/\\") + 1)) : "";
}

void relativize_stimulus_ids(results::Analysis& analysis, const std::string& directory) {
  if (directory.empty()) return;
  for (results::StimulusResult& stimulus : analysis.stimuli) {
    relativize_ids(directory, stimulus.stimulus, stimulus.content);
    for (std::string& level : stimulus.levels) relativize_ids(directory, level);
  }
  for (results::Grouping& grouping : analysis.groupings) {
    for (results::Group& group : grouping.groups) {
      relativize_ids(directory, group.name);
      for (std::string& level : group.levels) relativize_ids(directory, level);
    }
  }
  const auto relativize_scales = [&](auto& details) {
    for (results::Scale& scale : details.scales) relativize_scale(scale, directory);
  };
  if (auto* choices = std::get_if<results::ChoiceResults>(&analysis.details)) relativize_scales(*choices);
  if (auto* rankings = std::get_if<results::RankingResults>(&analysis.details)) relativize_scales(*rankings);
  if (auto* thresholds = std::get_if<results::ThresholdResults>(&analysis.details)) {
    for (results::Threshold& threshold : thresholds->contents) relativize_ids(directory, threshold.content);
    for (results::Threshold& threshold : thresholds->per_observer) relativize_ids(directory, threshold.content);
  }
}

void relativize_stimulus_ids(results::Validation& validation, const std::string& directory) {
  if (directory.empty()) return;
  for (results::ValidationRow& row : validation.input.rows) relativize_ids(directory, row.stimulus, row.content);
  for (results::ValidationGroup& group : validation.per_content) relativize_ids(directory, group.name);
  for (results::ValidationGroup& group : validation.per_factor) relativize_ids(directory, group.name);
}

}  // namespace meshjury::report
