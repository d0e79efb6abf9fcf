#include "analysis/report/output/factor_tables.h"

#include <algorithm>
#include <format>
#include <string>
#include <utility>
#include <vector>

#include "analysis/report/output/factor_sentences.h"

namespace meshjury::report {
namespace {

namespace inference = statistics::factorial;

std::vector<Heading> make_f_test_columns() {
  return {"Term",
          {"F", NumberFormat::significant},
          "df1",
          {"df2", NumberFormat::significant},
          {"p", NumberFormat::p_value},
          {"Partial eta squared", NumberFormat::correlation}};
}

std::vector<Cell> make_f_test_row(const results::Analysis& analysis, const inference::Term& term,
                                  const inference::FTest& test) {
  return {format_term_name(analysis, term), test.f, test.df1, test.df2, test.p, test.partial_eta_squared};
}

std::string describe_contrast_claim(const inference::Headline& headline, const inference::Contrast& contrast,
                                    std::size_t index) {
  if (contrast.basis == inference::AverageBasis::nested_cells) return "unmatched settings";
  const auto& verdict = *std::ranges::find(headline.factors, contrast.factor, &inference::FactorVerdict::factor);
  const auto contains_contrast = [&](const std::vector<inference::SignificantDifference>& pairs) {
    return std::ranges::contains(pairs, index, &inference::SignificantDifference::contrast_index);
  };
  if (contains_contrast(verdict.differences)) return "differs";
  return contains_contrast(verdict.content_specific_differences) ? "these contents only" : "not shown";
}

}  // namespace

std::string_view describe_average_basis(inference::AverageBasis basis) {
  switch (basis) {
    case inference::AverageBasis::full_grid:
      return "all settings";
    case inference::AverageBasis::matched_cells:
      return "shared settings";
    case inference::AverageBasis::nested_cells:
    case inference::AverageBasis::own_cells:
      return "own settings: not comparable";
  }
  std::unreachable();
}

Table make_effect_table(const results::Analysis& analysis) {
  Table table{"model-effects",
              "Type III tests of the mixed model. They assume that a factor acts alike for all observers and contents, "
              "and are not corrected for their number. The headline's tests are stricter, so a small p here does not "
              "name a winner.",
              make_f_test_columns()};
  table.priority = Table::Priority::main;
  for (const inference::Effect& effect : analysis.factor_effects->model->effects)
    table.rows.push_back(make_f_test_row(analysis, effect.term, effect.test));
  return table;
}

Table make_model_mean_table(const results::Analysis& analysis) {
  Table table{"marginal-means",
              "Marginal means of the mixed model, adjusted for observers and contents. The intervals include the "
              "variation between those, so two can overlap although the levels differ.",
              {"Factor", "Level", analysis.score.name, "SE", "95% low", "95% high", "Averaged over"}};
  table.priority = Table::Priority::main;
  for (const inference::MeanTable& means : analysis.factor_effects->model->marginal_means) {
    const std::size_t factor = means.term.front();
    if (!table.rows.empty()) table.ruled_rows.insert(table.rows.size());
    for (const auto& [levels, mean] : means.means) {
      table.rows.push_back({analysis.factors[factor], results::get_level_name(analysis, factor, levels.front()),
                            mean.value, mean.se, mean.ci95_low, mean.ci95_high,
                            std::string(describe_average_basis(means.basis))});
    }
  }
  return table;
}

Table make_contrast_table(const results::Analysis& analysis) {
  const results::FactorEffects& effects = *analysis.factor_effects;
  Table table{"model-contrasts",
              "Contrasts of the mixed model, A minus B, over the settings that both have. The effect size d is the "
              "difference over the total standard deviation. The intervals are not corrected. The last column is the "
              "headline's conclusion, which also needs tests across observers and contents, and so can disagree with "
              "p.",
              {"Factor",
               "A",
               "B",
               "Difference",
               "95% low",
               "95% high",
               "d",
               {"p (Holm)", NumberFormat::p_value},
               "Contents with A > B",
               "Conclusion"}};
  const std::vector<inference::Contrast>& contrasts = effects.model->contrasts;
  for (std::size_t i = 0; i < contrasts.size(); ++i) {
    const inference::Contrast& contrast = contrasts[i];
    const inference::ClusterTest& by_content = contrast.cluster_tests.by_content;
    if (i > 0 && contrasts[i - 1].factor != contrast.factor) table.ruled_rows.insert(i);
    table.rows.push_back(
        {analysis.factors[contrast.factor], results::get_level_name(analysis, contrast.factor, contrast.a),
         results::get_level_name(analysis, contrast.factor, contrast.b), contrast.difference.value,
         contrast.difference.ci95_low, contrast.difference.ci95_high, contrast.standardized_difference, contrast.p_holm,
         by_content.paired_count > 0 ? Cell(std::format("{} of {}", by_content.positive_count, by_content.paired_count))
                                     : Cell(),
         describe_contrast_claim(effects.headline, contrast, i)});
  }
  return table;
}

Table make_simple_contrast_table(const results::Analysis& analysis) {
  const results::FactorEffects& effects = *analysis.factor_effects;
  Table table{
      "simple-contrasts",
      "Contrasts at one level of an interacting or nesting factor, A minus B, with Holm's correction within "
      "that level. They rest on the mixed model alone, so they can disagree with the headline.",
      {"At", "Factor", "A", "B", "Difference", "95% low", "95% high", "d", {"p (Holm)", NumberFormat::p_value}}};
  table.priority = Table::Priority::minor;
  for (const inference::SimpleContrasts& simple : effects.model->simple_contrasts) {
    const std::size_t factor = simple.contrasts.front().factor;
    const bool interacts = std::ranges::any_of(effects.headline.interactions, [&](const inference::Term& term) {
      return std::ranges::contains(term, factor) && std::ranges::contains(term, simple.condition_factor);
    });
    if (!interacts && !effects.design.is_nested(factor, simple.condition_factor)) continue;
    const std::string condition =
        std::format("{} {}", analysis.factors[simple.condition_factor],
                    results::get_level_name(analysis, simple.condition_factor, simple.condition_level));
    for (const inference::Contrast& contrast : simple.contrasts) {
      if (contrast.basis == inference::AverageBasis::nested_cells) continue;
      table.rows.push_back({condition, analysis.factors[factor], results::get_level_name(analysis, factor, contrast.a),
                            results::get_level_name(analysis, factor, contrast.b), contrast.difference.value,
                            contrast.difference.ci95_low, contrast.difference.ci95_high,
                            contrast.standardized_difference, contrast.p_holm});
    }
  }
  return table;
}

Table make_variance_table(const results::Analysis& analysis) {
  const inference::MixedModel& model = *analysis.factor_effects->model;
  Table table{
      "model-variances", "Variances of the mixed model, by REML.", {"Source", {"Variance", NumberFormat::significant}}};
  const auto add_component = [&](std::string name, const inference::VarianceComponent& component) {
    if (component.is_in_model()) table.rows.push_back({std::move(name), component.variance});
  };
  add_component("observer", model.observer);
  add_component("content", model.content);
  add_component("stimulus", model.stimulus);
  add_component("residual", {model.residual_variance});
  return table;
}

Table make_anova_table(const results::Analysis& analysis) {
  Table table{"repeated-measures",
              "Repeated-measures ANOVA, with the Greenhouse-Geisser correction. It holds only for other observers of "
              "these very stimuli, so it can find effects that the mixed model and the headline do not.",
              make_f_test_columns()};
  table.columns.emplace_back("Epsilon", NumberFormat::correlation);
  const auto& anova = analysis.factor_effects->anova;
  if (!anova) return table;
  for (const inference::AnovaEffect& effect : *anova) {
    table.rows.push_back(make_f_test_row(analysis, effect.term, effect.test));
    table.rows.back().emplace_back(effect.epsilon);
  }
  return table;
}

}  // namespace meshjury::report
