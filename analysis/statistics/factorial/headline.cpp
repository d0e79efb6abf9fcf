#include "analysis/statistics/factorial/headline.h"

#include <algorithm>
#include <cmath>

namespace meshjury::statistics::factorial {
namespace {

bool is_claimable(const Contrast& contrast) {
  return (contrast.basis == AverageBasis::full_grid || contrast.basis == AverageBasis::matched_cells) &&
         !std::isnan(contrast.cluster_tests.p) && !std::isnan(contrast.p);
}

/// `p_values` are unadjusted, and parallel to `indices` into `model.contrasts`.
std::vector<SignificantDifference> select_differences(const MixedModel& model, const std::vector<std::size_t>& indices,
                                                      const std::vector<double>& p_values, double family_count) {
  const std::vector<double> adjusted = adjust_p_values_holm(p_values);
  std::vector<SignificantDifference> differences;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const Contrast& contrast = model.contrasts[indices[i]];
    const bool is_a_higher = contrast.difference.value > 0;
    const double p = family_count * adjusted[i];
    if (p < headline_significance_level)
      differences.push_back(
          {indices[i], is_a_higher ? contrast.a : contrast.b, is_a_higher ? contrast.b : contrast.a, p});
  }
  std::ranges::stable_sort(differences, {}, &SignificantDifference::p);
  return differences;
}

FactorVerdict decide_factor_verdict(const CellTable& table, const MixedModel& model, std::size_t factor,
                                    double family_count) {
  FactorVerdict result{factor};
  std::vector<std::size_t> indices;
  std::vector<double> p_values;
  std::vector<double> observer_p_values;
  for (std::size_t index = 0; index < model.contrasts.size(); ++index) {
    const Contrast& contrast = model.contrasts[index];
    if (contrast.factor != factor || !is_claimable(contrast)) continue;
    indices.push_back(index);
    p_values.push_back(std::max(contrast.p, contrast.cluster_tests.p));
    observer_p_values.push_back(std::fmax(contrast.p, contrast.cluster_tests.by_observer.p));
  }
  if (indices.empty()) return result;
  result.differences = select_differences(model, indices, p_values, family_count);
  if (result.differences.empty()) {
    result.content_specific_differences = select_differences(model, indices, observer_p_values, family_count);
    result.verdict = result.content_specific_differences.empty() ? Verdict::no_difference : Verdict::not_general;
    return result;
  }
  result.verdict = Verdict::difference;
  const std::vector<std::uint32_t>& levels = table.factors[factor].levels;
  for (const std::uint32_t level : levels) {
    if (std::ranges::count(result.differences, level, &SignificantDifference::higher_level) + 1 == std::ssize(levels))
      result.highest_level = level;
    if (std::ranges::count(result.differences, level, &SignificantDifference::lower_level) + 1 == std::ssize(levels))
      result.lowest_level = level;
  }
  return result;
}

}  // namespace

Headline decide_headline(const CellTable& table, const MixedModel& model) {
  Headline headline{.generalizes_to_observers = table.observer_count > 1,
                    .generalizes_to_contents = table.content_count > 1};
  const auto family_count = std::ranges::count_if(table.modeled_factors, [&](std::size_t factor) {
    return std::ranges::any_of(
        model.contrasts, [&](const Contrast& contrast) { return contrast.factor == factor && is_claimable(contrast); });
  });
  for (const std::size_t factor : table.modeled_factors)
    headline.factors.push_back(decide_factor_verdict(table, model, factor, static_cast<double>(family_count)));

  std::vector<double> p_values;
  p_values.reserve(model.effects.size());
  for (const Effect& effect : model.effects) p_values.push_back(effect.term.size() > 1 ? effect.test.p : undefined);
  p_values = adjust_p_values_holm(p_values);
  for (std::size_t i = 0; i < p_values.size(); ++i)
    if (p_values[i] < headline_significance_level) headline.interactions.push_back(model.effects[i].term);
  return headline;
}

}  // namespace meshjury::statistics::factorial
