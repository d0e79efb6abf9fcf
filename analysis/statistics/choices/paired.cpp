#include "analysis/statistics/choices/paired.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace meshjury::statistics {
namespace {

constexpr double normal_density_at_zero = std::numbers::inv_sqrtpi / std::numbers::sqrt2;
constexpr double erfc_underflows_z = 30;

double compute_normal_upper_tail(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

/// Approximates phi(z) / (1 - Phi(z)) for large z.
double approximate_normal_hazard(double z) { return z + 1 / (z + 2 / (z + 3 / z)); }

struct PairDerivatives {
  double slope, curvature;
};

/// Returns the derivatives of the log-likelihood with respect to `difference`, which must not be negative.
PairDerivatives compute_thurstone_derivatives(double difference, double wins, double losses) {
  const double z = difference / jod_sd;
  const double density = normal_density_at_zero * std::exp(-z * z / 2);
  const double tail = compute_normal_upper_tail(z);
  const double on_win = density / (1 - tail);
  const double on_loss = z < erfc_underflows_z ? density / tail : approximate_normal_hazard(z);
  return {(wins * on_win - losses * on_loss) / jod_sd,
          (wins * on_win * (on_win + z) + losses * on_loss * (on_loss - z)) / (jod_sd * jod_sd)};
}

PairDerivatives compute_bradley_terry_derivatives(double difference, double wins, double losses) {
  const double reversal_probability = 1 / (1 + std::exp(difference));
  return {wins * reversal_probability - losses * (1 - reversal_probability),
          (wins + losses) * reversal_probability * (1 - reversal_probability)};
}

/// With lapses the log-likelihood is not concave, so the expected curvature replaces the observed one.
PairDerivatives compute_lapse_model_derivatives(ChoiceModel model, double lapse_rate, double difference, double wins,
                                                double losses) {
  const double reversal_probability = compute_win_probability(model, -difference);
  const double density = model == ChoiceModel::thurstone
                             ? normal_density_at_zero * std::exp(-std::pow(difference / jod_sd, 2) / 2) / jod_sd
                             : reversal_probability * (1 - reversal_probability);
  const double loss = std::lerp(reversal_probability, 0.5, lapse_rate);
  const double probability_slope = (1 - lapse_rate) * density;
  return {(wins / (1 - loss) - losses / loss) * probability_slope,
          (wins + losses) * probability_slope * probability_slope / (loss * (1 - loss))};
}

}  // namespace

double compute_win_probability(ChoiceModel model, double difference, double lapse_rate) {
  return std::lerp(model == ChoiceModel::thurstone ? compute_normal_upper_tail(-difference / jod_sd)
                                                   : 1 / (1 + std::exp(-difference)),
                   0.5, lapse_rate);
}

double compute_log_win_probability(ChoiceModel model, double difference, double lapse_rate) {
  if (lapse_rate > 0) return std::log(compute_win_probability(model, difference, lapse_rate));
  if (model == ChoiceModel::bradley_terry)
    return std::min(difference, 0.0) - std::log1p(std::exp(-std::abs(difference)));
  const double z = -difference / jod_sd;
  return z < erfc_underflows_z ? std::log(compute_normal_upper_tail(z))
                               : std::log(normal_density_at_zero / approximate_normal_hazard(z)) - z * z / 2;
}

ScalePrior make_weak_prior(ChoiceModel model) {
  return {ScalePrior::Kind::normal, model == ChoiceModel::thurstone ? 5 : 5 * std::log(3)};
}

ScalePrior make_lapse_model_prior(ChoiceModel model) {
  return {ScalePrior::Kind::normal, 2 * make_weak_prior(model).sd};
}

ScaleLikelihood make_paired_likelihood(ChoiceModel model, std::size_t stimulus_count, std::vector<PairCount> pairs,
                                       double lapse_rate) {
  const auto compute_derivatives = [model, lapse_rate](double difference, double wins, double losses) {
    if (lapse_rate > 0) return compute_lapse_model_derivatives(model, lapse_rate, difference, wins, losses);
    return (model == ChoiceModel::thurstone ? compute_thurstone_derivatives : compute_bradley_terry_derivatives)(
        difference, wins, losses);
  };
  return {stimulus_count, std::move(pairs),
          [compute_derivatives](const ScaleLikelihood& self, std::span<const double> scores, std::span<double> gradient,
                                std::span<double> weights) {
            for (std::size_t p = 0; p < self.pairs.size(); ++p) {
              const auto [i, j, i_wins, j_wins] = self.pairs[p];
              const double difference = scores[i] - scores[j];
              const auto [slope, curvature] = difference >= 0 ? compute_derivatives(difference, i_wins, j_wins)
                                                              : compute_derivatives(-difference, j_wins, i_wins);
              gradient[difference >= 0 ? i : j] += slope;
              gradient[difference >= 0 ? j : i] -= slope;
              weights[p] += curvature;
            }
          }};
}

double compute_deviance(ChoiceModel model, std::span<const PairCount> pairs, std::span<const double> scores,
                        double lapse_rate) {
  double sum = 0;
  for (const PairCount& pair : pairs) {
    const auto compute_deviance_term = [&](double wins, double difference) {
      return wins > 0 ? wins * (std::log(wins / pair.get_trial_count()) -
                                compute_log_win_probability(model, difference, lapse_rate))
                      : 0;
    };
    sum += compute_deviance_term(pair.i_wins, scores[pair.i] - scores[pair.j]) +
           compute_deviance_term(pair.j_wins, scores[pair.j] - scores[pair.i]);
  }
  return 2 * sum;
}

PairedPanel::PairedPanel(std::size_t stimulus_count, std::size_t observer_count, std::span<const PairedTrial> trials)
    : stimulus_count_(stimulus_count), observer_pairs_(observer_count), observer_pair_indices_(observer_count) {
  std::vector<PairedTrial> sorted(trials.begin(), trials.end());
  for (PairedTrial& trial : sorted) {
    if (trial.a > trial.b) trial = {trial.observer, trial.b, trial.a, 1 - trial.a_wins};
  }
  std::ranges::sort(sorted, {}, [](const PairedTrial& trial) { return std::uint64_t{trial.a} << 32 | trial.b; });
  const auto accumulate_trial = [](std::vector<PairCount>& counts, const PairedTrial& trial) {
    if (counts.empty() || counts.back().i != trial.a || counts.back().j != trial.b)
      counts.push_back({trial.a, trial.b});
    counts.back().i_wins += trial.a_wins;
    counts.back().j_wins += 1 - trial.a_wins;
  };
  for (const PairedTrial& trial : sorted) {
    accumulate_trial(pairs_, trial);
    accumulate_trial(observer_pairs_[trial.observer], trial);
    observer_pair_indices_[trial.observer].resize(observer_pairs_[trial.observer].size(), pairs_.size() - 1);
  }
}

std::vector<PairCount> PairedPanel::compute_weighted_pairs(std::span<const double> weights) const {
  std::vector<PairCount> counts = pairs_;
  for (PairCount& count : counts) count.i_wins = count.j_wins = 0;
  for (std::size_t observer = 0; observer < get_observer_count(); ++observer) {
    if (weights[observer] == 0) continue;
    for (std::size_t p = 0; p < observer_pairs_[observer].size(); ++p) {
      PairCount& count = counts[observer_pair_indices_[observer][p]];
      count.i_wins += weights[observer] * observer_pairs_[observer][p].i_wins;
      count.j_wins += weights[observer] * observer_pairs_[observer][p].j_wins;
    }
  }
  std::erase_if(counts, [](const PairCount& count) { return count.get_trial_count() == 0; });
  return counts;
}

ScaleProblem make_paired_problem(const PairedPanel& panel, ChoiceModel model, double lapse_rate) {
  const auto make_likelihood = [&panel, model, lapse_rate](std::span<const double> weights) {
    return make_paired_likelihood(model, panel.get_stimulus_count(), panel.compute_weighted_pairs(weights), lapse_rate);
  };
  return {panel.get_observer_count(), make_likelihood,
          lapse_rate > 0 ? make_lapse_model_prior(model) : make_weak_prior(model),
          /*always_prior=*/lapse_rate > 0};
}

}  // namespace meshjury::statistics
