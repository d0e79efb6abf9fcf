#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <memory>
#include <string>
#include <vector>

#include "analysis/results/analysis.h"
#include "analysis/statistics/factorial/headline.h"
#include "analysis/statistics/factorial/repeated_measures.h"
#include "analysis/statistics/ratings/votes.h"

namespace meshjury::results {

/// The factorial inference on ratings. It holds indices and no names, so it stays valid when ids are rewritten for a
/// report. Factors are indexed as Analysis::factors.
struct FactorEffects {
  statistics::factorial::CellTable design;  ///< without the votes
  std::expected<statistics::factorial::MixedModel, statistics::factorial::ModelFailure> model;
  statistics::factorial::Headline headline;  ///< empty if `model` is a failure
  std::expected<std::vector<statistics::factorial::AnovaEffect>, statistics::factorial::AnovaFailure> anova;
  /// [factor][level]: the index in Analysis::stimuli of a stimulus that has the level.
  std::vector<std::vector<std::size_t>> level_stimuli;
  /// [content]: the index in Analysis::stimuli of a stimulus of the content.
  std::vector<std::size_t> content_stimuli;
};

/// Fits the mixed model and the ANOVA to `votes`, whose indices are those of `stimuli`. References are excluded.
/// Returns null if no factor has two levels with votes.
std::shared_ptr<const FactorEffects> fit_factor_effects(const statistics::Votes& votes,
                                                        const std::vector<StimulusResult>& stimuli,
                                                        std::size_t factor_count);

/// Requires Analysis::factor_effects.
const std::string& get_level_name(const Analysis& analysis, std::size_t factor, std::uint32_t level);

}  // namespace meshjury::results
