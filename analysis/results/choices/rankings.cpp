#include "analysis/results/rankings.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/results/choices/scales.h"
#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/choices/ranked.h"
#include "core/context.h"
#include "core/error.h"

namespace meshjury::results {
namespace {

RankingScale fit_ranking_scale(const ScaleDesign& design, const std::vector<Ranking>& rankings,
                               const ChoiceOptions& options) {
  const std::size_t n = design.stimuli.size();
  std::vector<statistics::RankedTrial> trials;
  trials.reserve(design.members.size());
  for (const ScaleDesign::Member& member : design.members)
    trials.push_back(make_ranked_trial(member, rankings[member.presentation_index]));
  const statistics::RankedPanel panel(n, design.observers.size(), trials);
  const statistics::ScaleProblem problem{
      design.observers.size(),
      [&](std::span<const double> weights) { return panel.make_likelihood(weights); },
      {statistics::ScalePrior::Kind::pseudo},
      options.prior == "pseudo"};
  RankingScale scale;
  const std::vector<double> scores = fit_scale_results(scale, design, problem, options).scores;
  scale.ranking_count = trials.size();
  scale.log_likelihood = panel.compute_log_likelihood(scores);
  for (const double score : scores) scale.worths.push_back(std::exp(score));
  const double total = std::accumulate(scale.worths.begin(), scale.worths.end(), 0.0);
  for (double& worth : scale.worths) worth /= total;

  scale.mean_ranks.resize(n);
  for (const statistics::RankedTrial& trial : trials) {
    for (std::size_t position = 0; position < trial.stimuli.size(); ++position)
      scale.mean_ranks[trial.stimuli[position]] += trial.ranks[position];
  }
  for (std::size_t i = 0; i < n; ++i) scale.mean_ranks[i] /= static_cast<double>(scale.stimuli[i].n);
  const statistics::Concordance concordance = statistics::compute_concordance(n, design.observers.size(), trials);
  scale.kendall_w = concordance.kendall_w;
  scale.friedman_chi2 = concordance.friedman_chi2;
  scale.friedman_df = concordance.df;
  scale.friedman_p = concordance.p;
  return scale;
}

}  // namespace

statistics::RankedTrial make_ranked_trial(const ScaleDesign::Member& member, const Ranking& ranking) {
  const std::vector<double> ranks = statistics::compute_ranks(ranking.ranks);
  std::vector<std::pair<double, std::uint32_t>> order(ranks.size());
  for (std::size_t i = 0; i < ranks.size(); ++i) order[i] = {ranks[i], member.stimuli[i]};
  std::ranges::sort(order);
  statistics::RankedTrial trial{member.observer};
  for (const auto& [rank, stimulus] : order) {
    trial.stimuli.push_back(stimulus);
    trial.ranks.push_back(rank);
  }
  return trial;
}

RankingResults analyze_rankings(const std::vector<Ranking>& rankings, const Context& context,
                                const ChoiceOptions& options) {
  if (options.prior != "auto" && options.prior != "pseudo") {
    throw InputError("the prior '{}' is incompatible with rankings; use auto or pseudo", options.prior);
  }
  RankingResults results{
      "Plackett-Luce: each place goes to stimulus i, of those left, with a probability in proportion to exp(q_i)."};
  std::vector<std::string_view> observers;
  observers.reserve(rankings.size());
  for (const Ranking& ranking : rankings) observers.emplace_back(ranking.observer);
  results.observers = sort_unique_ids(std::move(observers));
  for (const ScaleDesign& design : split_into_scales(list_presentations(rankings), results.notes)) {
    results.scales.push_back(fit_ranking_scale(design, rankings, options));
  }
  std::vector<const Scale*> scales;
  bool partial = false;
  for (const RankingScale& scale : results.scales) {
    scales.push_back(&scale);
    partial = partial || std::ranges::any_of(scale.stimuli,
                                             [&](const auto& stimulus) { return stimulus.n < scale.ranking_count; });
  }
  add_scale_notes(scales, options, results.notes, context);
  if (partial) {
    results.notes.emplace_back(
        "Some rankings leave stimuli out. There a mean rank depends on what a stimulus was ranked "
        "with, and Kendall's W and Friedman's test are not defined.");
  }
  return results;
}

}  // namespace meshjury::results
