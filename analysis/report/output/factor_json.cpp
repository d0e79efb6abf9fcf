#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/report/output/factor_headline.h"
#include "analysis/report/output/factor_output.h"
#include "analysis/report/output/factor_sentences.h"
#include "core/json.h"

namespace meshjury::report {
namespace {

namespace inference = statistics::factorial;

std::string_view get_average_basis_name(inference::AverageBasis basis) {
  constexpr std::array<std::string_view, 4> names{"full_grid", "matched_cells", "nested_cells", "own_cells"};
  return names[std::to_underlying(basis)];
}

JsonObjectWriter start_f_test_object(const results::Analysis& analysis, const inference::Term& term,
                                     const inference::FTest& test) {
  JsonObjectWriter fields;
  fields.append_member("term", format_term_name(analysis, term));
  fields.append_member("f", test.f);
  fields.append_member("df1", test.df1);
  fields.append_member("df2", test.df2);
  fields.append_member("p", test.p);
  fields.append_member("partial_eta_squared", test.partial_eta_squared);
  return fields;
}

void append_linear_estimate(JsonObjectWriter& fields, std::string_view key, const inference::LinearEstimate& estimate) {
  fields.append_member(key, estimate.value);
  fields.append_member("se", estimate.se);
  fields.append_member("df", estimate.df);
  fields.append_member("ci95_low", estimate.ci95_low);
  fields.append_member("ci95_high", estimate.ci95_high);
}

JsonText serialize_marginal_means(const results::Analysis& analysis, const inference::MixedModel& model) {
  JsonArrayWriter list;
  for (const inference::MeanTable& table : model.marginal_means) {
    const std::size_t factor = table.term.front();
    for (const auto& [levels, mean] : table.means) {
      JsonObjectWriter fields;
      fields.append_member("factor", analysis.factors[factor]);
      fields.append_member("level", results::get_level_name(analysis, factor, levels.front()));
      append_linear_estimate(fields, "mean", mean);
      fields.append_member("basis", get_average_basis_name(table.basis));
      list.push_back(fields.finish_text());
    }
  }
  return list.finish_text();
}

JsonText serialize_model_contrasts(const results::Analysis& analysis, const inference::MixedModel& model) {
  JsonArrayWriter list;
  for (const inference::Contrast& contrast : model.contrasts) {
    JsonObjectWriter fields;
    fields.append_member("factor", analysis.factors[contrast.factor]);
    fields.append_member("a", results::get_level_name(analysis, contrast.factor, contrast.a));
    fields.append_member("b", results::get_level_name(analysis, contrast.factor, contrast.b));
    append_linear_estimate(fields, "difference", contrast.difference);
    fields.append_member("p", contrast.p);
    fields.append_member("p_holm", contrast.p_holm);
    fields.append_member("standardized_difference", contrast.standardized_difference);
    fields.append_member("basis", get_average_basis_name(contrast.basis));
    list.push_back(fields.finish_text());
  }
  return list.finish_text();
}

JsonText serialize_mixed_model(const results::Analysis& analysis, const inference::MixedModel& model) {
  JsonObjectWriter variances;
  variances.append_member("observer", model.observer.variance);
  variances.append_member("content", model.content.variance);
  variances.append_member("stimulus", model.stimulus.variance);
  variances.append_member("residual", model.residual_variance);
  JsonArrayWriter effects;
  for (const inference::Effect& effect : model.effects)
    effects.push_back(start_f_test_object(analysis, effect.term, effect.test).finish_text());
  JsonObjectWriter fields;
  fields.append_member("formula", format_model_formula(analysis));
  fields.append_member("variances", variances.finish_text());
  fields.append_member("effects", effects.finish_text());
  fields.append_member("marginal_means", serialize_marginal_means(analysis, model));
  fields.append_member("contrasts", serialize_model_contrasts(analysis, model));
  fields.append_member("notes", Json(describe_factorial_design(analysis)));
  return fields.finish_text();
}

JsonText serialize_factor_verdict(const results::Analysis& analysis, const inference::FactorVerdict& verdict) {
  constexpr std::array<std::string_view, 4> names{"difference", "not_general", "no_difference", "not_comparable"};
  JsonArrayWriter differences;
  for (const inference::SignificantDifference& pair : verdict.differences) {
    JsonObjectWriter fields;
    fields.append_member("higher", results::get_level_name(analysis, verdict.factor, pair.higher_level));
    fields.append_member("lower", results::get_level_name(analysis, verdict.factor, pair.lower_level));
    fields.append_member("p", pair.p);
    differences.push_back(fields.finish_text());
  }
  JsonObjectWriter fields;
  fields.append_member("factor", analysis.factors[verdict.factor]);
  fields.append_member("verdict", names[std::to_underlying(verdict.verdict)]);
  fields.append_member("differences", differences.finish_text());
  return fields.finish_text();
}

JsonText serialize_factor_headline(const results::Analysis& analysis) {
  const inference::Headline& headline = analysis.factor_effects->headline;
  const Finding finding = make_factor_finding(analysis);
  JsonArrayWriter verdicts;
  for (const inference::FactorVerdict& verdict : headline.factors)
    verdicts.push_back(serialize_factor_verdict(analysis, verdict));
  Json interactions = Json::array();
  for (const inference::Term& term : headline.interactions) interactions.push_back(format_term_name(analysis, term));
  JsonObjectWriter fields;
  fields.append_member("text", finding.answer);
  fields.append_member("details", Json(finding.details));
  fields.append_member("factors", verdicts.finish_text());
  fields.append_member("interactions", interactions);
  fields.append_member("generalizes_to_observers", headline.generalizes_to_observers);
  fields.append_member("generalizes_to_contents", headline.generalizes_to_contents);
  return fields.finish_text();
}

}  // namespace

void append_factor_effects(JsonObjectWriter& fields, const results::Analysis& analysis) {
  if (!analysis.factor_effects) return;
  const results::FactorEffects& effects = *analysis.factor_effects;
  fields.append_member("headline", serialize_factor_headline(analysis));
  fields.append_member("mixed_model",
                       effects.model ? serialize_mixed_model(analysis, *effects.model) : JsonText{"null"});
  JsonArrayWriter anova;
  if (effects.anova) {
    for (const inference::AnovaEffect& effect : *effects.anova) {
      JsonObjectWriter effect_fields = start_f_test_object(analysis, effect.term, effect.test);
      effect_fields.append_member("epsilon", effect.epsilon);
      anova.push_back(effect_fields.finish_text());
    }
  }
  fields.append_member("repeated_measures", anova.finish_text());
}

}  // namespace meshjury::report
