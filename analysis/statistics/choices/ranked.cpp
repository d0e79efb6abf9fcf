#include "analysis/statistics/choices/ranked.h"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/basic/distributions.h"

namespace meshjury::statistics {
namespace {

/// For each position of a ranking: the stimulus's worth, and the total worth of the set that it was chosen from (0 if
/// it was not chosen).
struct RankingStages {
  std::vector<double> worths, remaining_worths;

  void assign_trial(const RankedTrial& trial, std::span<const double> all_worths) {
    const std::size_t size = trial.stimuli.size();
    worths.resize(size);
    remaining_worths.resize(size);
    double suffix_sum = 0;
    for (std::size_t position = size; position-- > 0;) {
      worths[position] = all_worths[trial.stimuli[position]];
      remaining_worths[position] = suffix_sum += worths[position];
    }
    for (std::size_t position = 0; position < size; ++position) {
      if (position > 0 && trial.ranks[position] == trial.ranks[position - 1])
        remaining_worths[position] = remaining_worths[position - 1];
      if (trial.ranks[position] == trial.ranks.back()) remaining_worths[position] = 0;
    }
  }
};

std::vector<double> compute_worths(std::span<const double> scores) {
  std::vector<double> worths(scores.size());
  std::ranges::transform(scores, worths.begin(), [](double score) { return std::exp(score); });
  return worths;
}

/// `pair_indices[i * stimulus_count + j]` is the index of the pair of stimuli i and j.
void accumulate_ranking_derivatives(const RankedTrial& trial, const RankingStages& stages, double weight,
                                    std::span<const std::uint32_t> pair_indices, std::span<double> gradient,
                                    std::span<double> weights) {
  double exposure = 0;  // sums over the stages that the stimulus took part in
  double squared_exposure = 0;
  for (std::size_t position = 0, stage_index = 0; position < trial.stimuli.size(); ++position) {
    for (; stage_index < trial.stimuli.size() && trial.ranks[stage_index] <= trial.ranks[position]; ++stage_index) {
      if (stages.remaining_worths[stage_index] == 0) continue;
      exposure += 1 / stages.remaining_worths[stage_index];
      squared_exposure += 1 / (stages.remaining_worths[stage_index] * stages.remaining_worths[stage_index]);
    }
    const std::size_t stimulus = trial.stimuli[position];
    gradient[stimulus] +=
        weight * ((stages.remaining_worths[position] > 0 ? 1 : 0) - stages.worths[position] * exposure);
    const double factor = weight * stages.worths[position] * squared_exposure;
    for (std::size_t later = position + 1; later < trial.stimuli.size(); ++later) {
      weights[pair_indices[stimulus * gradient.size() + trial.stimuli[later]]] += factor * stages.worths[later];
    }
  }
}

}  // namespace

std::vector<PairedTrial> list_implied_pairs(std::span<const RankedTrial> trials) {
  std::vector<PairedTrial> pairs;
  for (const RankedTrial& trial : trials) {
    for (std::size_t a = 0; a < trial.stimuli.size(); ++a) {
      for (std::size_t b = a + 1; b < trial.stimuli.size(); ++b) {
        pairs.push_back(
            {trial.observer, trial.stimuli[a], trial.stimuli[b], trial.ranks[a] < trial.ranks[b] ? 1 : 0.5});
      }
    }
  }
  return pairs;
}

RankedPanel::RankedPanel(std::size_t stimuli, std::size_t observer_count, std::vector<RankedTrial> trials)
    : trials_(std::move(trials)), implied_(stimuli, observer_count, list_implied_pairs(trials_)) {}

ScaleLikelihood RankedPanel::make_likelihood(std::span<const double> weights) const {
  const std::size_t n = implied_.get_stimulus_count();
  ScaleLikelihood result{n, implied_.compute_weighted_pairs(weights)};
  std::vector<std::uint32_t> pair_indices(n * n);
  for (std::uint32_t p = 0; p < result.pairs.size(); ++p) {
    pair_indices[result.pairs[p].i * n + result.pairs[p].j] = pair_indices[result.pairs[p].j * n + result.pairs[p].i] =
        p;
  }
  // A tie for last links two stimuli in the Hessian but is no win for either.
  for (const RankedTrial& trial : trials_) {
    const double weight = weights[trial.observer];
    for (std::size_t a = trial.stimuli.size(); a-- > 0;) {
      if (weight <= 0 || trial.ranks[a] != trial.ranks.back()) break;
      for (std::size_t b = a + 1; b < trial.stimuli.size(); ++b) {
        PairCount& pair = result.pairs[pair_indices[trial.stimuli[a] * n + trial.stimuli[b]]];
        pair.i_wins -= weight / 2;
        pair.j_wins -= weight / 2;
      }
    }
  }
  result.accumulate_derivatives = [this, pair_indices = std::move(pair_indices),
                                   observer_weights = std::vector(weights.begin(), weights.end())](
                                      const ScaleLikelihood&, std::span<const double> scores,
                                      std::span<double> gradient, std::span<double> edge_weights) {
    const std::vector<double> worths = compute_worths(scores);
    RankingStages stages;
    for (const RankedTrial& trial : trials_) {
      if (observer_weights[trial.observer] == 0) continue;
      stages.assign_trial(trial, worths);
      accumulate_ranking_derivatives(trial, stages, observer_weights[trial.observer], pair_indices, gradient,
                                     edge_weights);
    }
  };
  return result;
}

double RankedPanel::compute_log_likelihood(std::span<const double> scores) const {
  const std::vector<double> worths = compute_worths(scores);
  RankingStages stages;
  double sum = 0;
  for (const RankedTrial& trial : trials_) {
    stages.assign_trial(trial, worths);
    for (std::size_t position = 0; position < stages.remaining_worths.size(); ++position) {
      if (stages.remaining_worths[position] > 0)
        sum += std::log(stages.worths[position] / stages.remaining_worths[position]);
    }
  }
  return sum;
}

Concordance compute_concordance(std::size_t stimulus_count, std::size_t observer_count,
                                std::span<const RankedTrial> trials) {
  const bool complete =
      std::ranges::all_of(trials, [&](const auto& trial) { return trial.stimuli.size() == stimulus_count; });
  if (!complete || observer_count < 2) return {undefined, undefined, undefined, undefined};
  std::vector<std::vector<double>> observer_rank_sums(observer_count, std::vector<double>(stimulus_count));
  for (const RankedTrial& trial : trials) {
    for (std::size_t position = 0; position < stimulus_count; ++position) {
      observer_rank_sums[trial.observer][trial.stimuli[position]] += trial.ranks[position];
    }
  }
  const auto n = static_cast<double>(stimulus_count);
  std::vector<double> deviations(stimulus_count);
  double within = 0;  // m (n^3 - n) / 12 without ties, and less by the usual correction with them
  for (const std::vector<double>& sums : observer_rank_sums) {
    const std::vector<double> observer_ranks = compute_ranks(sums);
    for (std::size_t i = 0; i < stimulus_count; ++i) {
      deviations[i] += observer_ranks[i] - (n + 1) / 2;
      within += std::pow(observer_ranks[i] - (n + 1) / 2, 2);
    }
  }
  double between = 0;
  for (const double deviation : deviations) between += deviation * deviation;
  const double chi2 = (n - 1) * between / within;
  return {between / (static_cast<double>(observer_count) * within), chi2, n - 1, compute_chi_square_tail(chi2, n - 1)};
}

}  // namespace meshjury::statistics
