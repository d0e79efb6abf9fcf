#include "analysis/results/votes/rating_models.h"

#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <vector>

#include "analysis/statistics/ratings/mean_scores.h"
#include "core/context.h"
#include "core/error.h"
#include "core/shortest_number.h"
#include "core/text.h"

namespace meshjury::results {
namespace {

double get_best_vote(const VoteScale& scale) { return scale.higher_is_better ? scale.max_vote : scale.min_vote; }

std::vector<std::optional<std::uint32_t>> find_references(const Options& options, Analysis& analysis,
                                                          const Context& context) {
  std::map<std::string_view, std::optional<std::uint32_t>> reference_by_content;
  for (std::uint32_t j = 0; j < analysis.stimuli.size(); ++j) {
    StimulusResult& stimulus = analysis.stimuli[j];
    if (!options.choices.reference.empty()) stimulus.is_reference = stimulus.stimulus == options.choices.reference;
    std::optional<std::uint32_t>& reference = reference_by_content[stimulus.content];
    if (!stimulus.is_reference) continue;
    if (reference) {
      throw InputError(
          "{}: '{}' and '{}' are both references of one content. DMOS needs a column 'content' that "
          "gives each reference its own.",
          analysis.source, analysis.stimuli[*reference].stimulus, stimulus.stimulus);
    }
    reference = j;
  }
  std::vector<std::string> contents_without_reference;
  for (const auto& [content, reference] : reference_by_content) {
    if (!reference) contents_without_reference.emplace_back(content);
  }
  if (contents_without_reference.size() == reference_by_content.size()) {
    throw InputError(
        "{}: DMOS needs votes for the references. Mark them in a column 'is_reference', or name them with {}.",
        analysis.source, context.get_setting_name(reference_setting));
  }
  if (!contents_without_reference.empty()) {
    analysis.notes.push_back(std::format("No reference was rated, so there is no DMOS, for {}.",
                                         join_truncated(contents_without_reference)));
  }
  return analysis.stimuli |
         std::views::transform([&](const StimulusResult& stimulus) { return reference_by_content[stimulus.content]; }) |
         std::ranges::to<std::vector>();
}

statistics::Votes subtract_reference_votes(const statistics::Votes& votes, const VoteScale& scale,
                                           const Options& options, Analysis& analysis, const Context& context) {
  if (scale.is_differential) {
    throw InputError("{} dmos does not apply to {}, whose votes are differences already",
                     context.get_setting_name(model_setting), analysis.method.name);
  }
  const auto references = find_references(options, analysis, context);
  if (std::isnan(scale.min_vote))
    throw InputError("DMOS needs the scale: give it with {} LOWEST,HIGHEST", context.get_setting_name(scale_setting));
  if (options.crush && (scale.min_vote != 1 || get_best_vote(scale) != 5)) {
    throw InputError("{} is defined for five grades with 5 as the best", context.get_setting_name(crush_setting));
  }
  statistics::Votes result =
      statistics::compute_differential_votes(votes, references, get_best_vote(scale), options.crush);
  if (result.list.size() < votes.list.size()) {
    analysis.notes.push_back(std::format("Left out, since their observer did not rate the reference: {}.",
                                         format_count(votes.list.size() - result.list.size(), "vote")));
  }
  return result;
}

}  // namespace

ScoreDescription describe_rating_score(const Analysis& analysis, const VoteScale& scale, const Options& options) {
  const statistics::MethodTraits& traits = analysis.method.traits;
  ScoreDescription score{.name = std::string(traits.score_name),
                         .formula = std::format("mean {}", traits.vote_name),
                         .min_score = scale.min_vote,
                         .max_score = scale.max_vote,
                         .higher_is_better = scale.higher_is_better,
                         .interval = "Student's t over observers"};

  if (analysis.model == "bias-removed") {
    score.formula += ", less each observer's bias (P.913 12.4)";
    score.interval += ", for comparing stimuli: the bias that the whole panel shares is not in it";
  } else if (analysis.model == "p910") {
    score.formula += ", less each observer's bias and weighted by their consistency (P.910 Annex E)";
    score.interval =
        "Student's t for the weighted mean, allowing for the estimated weights and for the panel's mean bias";
  } else if (analysis.model == "dmos") {
    const double best = get_best_vote(scale);
    const double span = scale.max_vote - scale.min_vote;
    score.name = "DMOS";
    score.formula =
        std::format("mean (vote - the same observer's vote for the reference + {0}), so the reference scores {0}",
                    format_shortest(best));
    score.min_score = best - span;
    score.max_score = options.crush ? 7.0 * 9 / 11 : best + span;
    if (options.crush) score.formula += "; a difference x above 5 counts as 7x / (2 + x)";
  }
  return score;
}

std::optional<statistics::Votes> transform_votes(const statistics::Votes& votes, const VoteScale& scale,
                                                 const Options& options, Analysis& analysis, const Context& context) {
  if (analysis.model == "dmos") return subtract_reference_votes(votes, scale, options, analysis, context);
  if (options.crush)
    throw InputError("{} applies to {} dmos only", context.get_setting_name(crush_setting),
                     context.get_setting_name(model_setting));
  if (analysis.model == "bias-removed")
    return statistics::remove_biases(votes, statistics::compute_observer_biases(votes));
  return std::nullopt;
}

}  // namespace meshjury::results
