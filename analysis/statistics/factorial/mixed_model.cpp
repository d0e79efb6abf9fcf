#include "analysis/statistics/factorial/mixed_model.h"

#include <cmath>
#include <utility>

#include "analysis/statistics/basic/distributions.h"
#include "analysis/statistics/factorial/reml_fit.h"

namespace meshjury::statistics::factorial {
namespace {

struct InferenceContext {
  const CellTable* table;
  const FixedEffects* fixed;
  const RemlFit* fit;
  ClusterTester cluster_tester;
  double total_sd;
};

MeanTable estimate_mean_table(const InferenceContext& context, const Term& term) {
  const std::vector<CellGroup> groups = group_cells(*context.table, term);
  const CellAverages averages = average_groups(*context.table, *context.fixed, term, groups);
  MeanTable result{term, averages.basis};
  for (std::size_t group = 0; group < groups.size(); ++group) {
    MarginalMean& entry = result.means.emplace_back();
    for (std::size_t i = 0; i < term.size(); ++i)
      entry.levels.push_back(context.table->factors[term[i]].levels[groups[group].levels[i]]);
    entry.mean = estimate_combination(*context.fit, averages.weights[group]);
  }
  return result;
}

/// Compares all pairs of `groups`, which differ only in the last of `factors`.
std::vector<Contrast> compare_groups(const InferenceContext& context, const std::vector<std::size_t>& factors,
                                     const std::vector<CellGroup>& groups) {
  const std::vector<std::uint32_t>& levels = context.table->factors[factors.back()].levels;
  std::vector<Contrast> contrasts;
  std::vector<double> p_values;
  for (std::size_t a = 0; a < groups.size(); ++a) {
    for (std::size_t b = a + 1; b < groups.size(); ++b) {
      CellAverages averages = average_groups(*context.table, *context.fixed, factors, {groups[a], groups[b]});
      if (averages.basis == AverageBasis::own_cells) continue;
      std::vector<double>& weights = averages.weights[0];
      for (std::size_t column = 0; column < weights.size(); ++column) weights[column] -= averages.weights[1][column];
      const LinearEstimate difference = estimate_combination(*context.fit, weights);
      Contrast contrast{factors.back(), levels[groups[a].levels.back()], levels[groups[b].levels.back()],
                        averages.basis, difference};
      contrast.p = compute_t_two_sided_p(difference.value / difference.se, difference.df);
      contrast.standardized_difference = difference.value / context.total_sd;
      if (factors.size() == 1)
        contrast.cluster_tests =
            context.cluster_tester.test_difference(difference.value, averages.cells[0], averages.cells[1]);
      p_values.push_back(contrast.p);
      contrasts.push_back(contrast);
    }
  }
  const std::vector<double> adjusted = adjust_p_values_holm(p_values);
  for (std::size_t i = 0; i < contrasts.size(); ++i) contrasts[i].p_holm = adjusted[i];
  return contrasts;
}

void append_simple_contrasts(MixedModel& model, const InferenceContext& context, std::size_t factor,
                             std::size_t condition_factor) {
  const std::vector<std::uint32_t>& condition_levels = context.table->factors[condition_factor].levels;
  const std::vector<std::size_t> factors{condition_factor, factor};
  std::vector<std::vector<CellGroup>> conditions(condition_levels.size());
  std::size_t pair_count = 0;
  for (CellGroup& group : group_cells(*context.table, factors)) {
    std::vector<CellGroup>& condition = conditions[group.levels.front()];
    pair_count += condition.size();
    condition.push_back(std::move(group));
  }
  if (pair_count > max_simple_contrast_count) return;
  for (std::size_t level = 0; level < conditions.size(); ++level) {
    std::vector<Contrast> contrasts = compare_groups(context, factors, conditions[level]);
    if (!contrasts.empty())
      model.simple_contrasts.push_back({condition_factor, condition_levels[level], std::move(contrasts)});
  }
}

}  // namespace

std::expected<MixedModel, ModelFailure> fit_mixed_model(const CellTable& table) {
  const auto fixed = build_fixed_effects(table);
  if (!fixed) return std::unexpected(fixed.error());
  const auto fit = fit_reml(table, *fixed);
  if (!fit) return std::unexpected(fit.error());
  MixedModel model{.terms = fixed->terms,
                   .interaction_order = fixed->interaction_order,
                   .omitted_terms = fixed->omitted_terms,
                   .observer = fit->components[observer_component],
                   .content = fit->components[content_component],
                   .stimulus = fit->components[stimulus_component],
                   .residual_variance = fit->residual_variance,
                   .approximation_error = fit->approximation_error};
  for (const Hypothesis& hypothesis : fixed->hypotheses)
    model.effects.push_back({hypothesis.term, test_contrasts(*fit, hypothesis.contrasts)});

  const double total_variance =
      model.observer.variance + model.content.variance + model.stimulus.variance + model.residual_variance;
  const InferenceContext context{&table, &*fixed, &*fit, ClusterTester(table, *fixed, *fit), std::sqrt(total_variance)};
  std::vector<std::size_t> compared_factors;
  for (const std::size_t factor : table.modeled_factors) {
    model.marginal_means.push_back(estimate_mean_table(context, {factor}));
    if (table.factors[factor].levels.size() <= max_contrast_level_count) compared_factors.push_back(factor);
  }
  for (const std::size_t factor : compared_factors) {
    for (const Contrast& contrast : compare_groups(context, {factor}, group_cells(table, {factor})))
      model.contrasts.push_back(contrast);
    for (const std::size_t other : compared_factors) {
      if (other > factor) model.interaction_means.push_back(estimate_mean_table(context, {factor, other}));
      if (other != factor) append_simple_contrasts(model, context, factor, other);
    }
  }
  return model;
}

}  // namespace meshjury::statistics::factorial
