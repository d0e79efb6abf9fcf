#include "analysis/statistics/choices/lapses.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "analysis/statistics/validation/least_squares.h"

namespace meshjury::statistics {
namespace {

// The rate cannot fall below 0, so under no lapses the ratio is 0 half of the time and else chi-square with 1 df.
constexpr double ratio_at_p_0001 = 9.55;
constexpr double ratio_at_p_05 = 2.71;

// With lapses the likelihood saturates as a difference grows, so the fit underestimates the scale's length more often
// than the resamples show. This factor was calibrated on the simulated adaptive studies in docs/adaptive.md.
constexpr double lapsing_outward_factor = 1.5;

constexpr std::array lapse_rates{0.0,  0.002, 0.005, 0.01, 0.02, 0.03, 0.04, 0.05,
                                 0.06, 0.08,  0.1,   0.12, 0.15, 0.2,  0.25, 0.3};
constexpr double negligible_objective_excess = 20;

/// Returns the prior probability of the rates nearest to `lapse_rates[index]`: 0.25 for no lapses, and otherwise
/// exponential with a mean of 0.05.
double get_lapse_rate_prior(std::size_t index) {
  constexpr double zero_probability = 0.25;
  constexpr double mean_rate = 0.05;
  if (index == 0) return zero_probability;
  const auto get_tail_above = [](std::size_t i) {
    return i + 1 < lapse_rates.size() ? std::exp(-(lapse_rates[i] + lapse_rates[i + 1]) / 2 / mean_rate) : 0;
  };
  return (1 - zero_probability) * (get_tail_above(index - 1) - get_tail_above(index));
}

LapseFit fit_with_lapse_rate(std::span<const PairedPanel> panels, ChoiceModel model, double rate,
                             const LapseFit& start) {
  const ScalePrior prior = make_lapse_model_prior(model);
  LapseFit fit{rate, start.scores};
  fit.scores.resize(panels.size());
  for (std::size_t i = 0; i < panels.size(); ++i) {
    std::vector<double>& scores = fit.scores[i];
    const ScaleLikelihood likelihood =
        make_paired_likelihood(model, panels[i].get_stimulus_count(), panels[i].get_pairs(), rate);
    scores = fit_scale(likelihood, prior, scores, 1e-3);
    for (const double precision : compute_scale_curvature(likelihood, prior, scores).compute_diagonal())
      fit.log_precision += std::log(precision);
    fit.objective += compute_deviance(model, panels[i].get_pairs(), scores, rate) +
                     compute_dot_product(scores, scores) / (prior.sd * prior.sd);
  }
  return fit;
}

double compute_score_shift(std::span<const PairedPanel> panels, ChoiceModel model, const LapseFit& baseline_fit,
                           const LapseFit& lapse_fit) {
  double sum_of_squares = 0;
  double count = 0;
  for (std::size_t i = 0; i < panels.size(); ++i) {
    const ScaleLikelihood likelihood =
        make_paired_likelihood(model, panels[i].get_stimulus_count(), panels[i].get_pairs());
    const SymmetricMatrix covariance = compute_centred_covariance(
        compute_scale_curvature(likelihood, make_lapse_model_prior(model), baseline_fit.scores[i]));
    for (std::size_t s = 0; s < covariance.size; ++s, ++count)
      sum_of_squares += std::pow(lapse_fit.scores[i][s] - baseline_fit.scores[i][s], 2) / covariance(s, s);
  }
  return std::sqrt(sum_of_squares / count);
}

}  // namespace

LapseEvidence estimate_lapse_rate(std::span<const PairedPanel> panels, ChoiceModel model) {
  LapseEvidence evidence{.fits = {fit_with_lapse_rate(panels, model, 0, {})}};
  std::vector<LapseFit>& fits = evidence.fits;
  std::size_t best = 0;  // the first local optimum
  for (std::size_t i = 1; i < lapse_rates.size(); ++i) {
    fits.push_back(fit_with_lapse_rate(panels, model, lapse_rates[i], fits.back()));
    if (best + 1 == i && fits[i].objective < fits[best].objective) best = i;
    if (fits[i].objective > fits[best].objective + negligible_objective_excess) break;
  }
  evidence.rate = fits[best].rate;
  evidence.is_suggestive = fits[0].objective - fits[best].objective >= ratio_at_p_05;
  evidence.significant = fits[0].objective - fits[best].objective >= ratio_at_p_0001;
  if (evidence.significant) evidence.shift = compute_score_shift(panels, model, fits[0], fits[best]);
  return evidence;
}

ModelUncertainty get_lapse_uncertainty(const LapseEvidence& evidence, std::size_t panel_index, double fitted_rate) {
  const auto fitted = std::ranges::find(evidence.fits, fitted_rate, &LapseFit::rate);
  if (fitted == evidence.fits.end()) return {};
  // The fitted scores absorb some lapses, so the best rate is too low; integrating over them (Laplace's method)
  // corrects that. Without a sign of lapses it would favour high rates merely because they leave the scores
  // undetermined.
  const auto get_objective = [&](const LapseFit& fit) {
    return fit.objective + (evidence.is_suggestive ? fit.log_precision : 0);
  };
  const double min_objective = get_objective(*std::ranges::min_element(evidence.fits, {}, get_objective));
  std::vector<ScaleAlternative> alternatives(evidence.fits.size());
  double total_probability = 0;
  for (std::size_t i = 0; i < alternatives.size(); ++i) {
    auto& [probability, shifts] = alternatives[i];
    probability = get_lapse_rate_prior(i) * std::exp((min_objective - get_objective(evidence.fits[i])) / 2);
    total_probability += probability;
    shifts = evidence.fits[i].scores[panel_index];
    std::ranges::transform(shifts, fitted->scores[panel_index], shifts.begin(), std::minus());
  }
  for (ScaleAlternative& alternative : alternatives) alternative.probability /= total_probability;
  return {std::move(alternatives), evidence.is_suggestive ? lapsing_outward_factor : 1};
}

}  // namespace meshjury::statistics
