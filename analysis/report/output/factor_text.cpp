#include <cmath>
#include <cstddef>
#include <format>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "analysis/report/output/factor_headline.h"
#include "analysis/report/output/factor_output.h"
#include "analysis/report/output/factor_sentences.h"
#include "analysis/report/output/factor_tables.h"

namespace meshjury::report {
namespace {

std::string format_model_table(const Table& table, const TextOptions& options) {
  constexpr std::size_t max_row_count = 40;
  TextTable text = convert_to_text_table(table);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    if (table.columns[column].digits != NumberFormat::p_value) continue;
    for (std::vector<Cell>& row : text.rows) {
      const double p = std::get<double>(row[column]);
      if (!std::isnan(p)) row[column] = p < 0.001 ? std::string("< 0.001") : std::format("{:.3f}", p);
    }
  }
  return format_table_section(table.caption, std::move(text), options, max_row_count);
}

}  // namespace

std::string format_factor_effects(const results::Analysis& analysis, const TextOptions& options) {
  if (!analysis.factor_effects) return {};
  const Finding finding = make_factor_finding(analysis);
  std::string text = "\n" + format_labelled_paragraph("Headline", finding.answer);
  for (const std::string& sentence : finding.details) text += format_labelled_paragraph("", sentence);
  const bool has_model = analysis.factor_effects->model.has_value();
  text += format_labelled_paragraph("Model", has_model ? format_model_formula(analysis) : "none");
  for (const std::string& sentence : describe_factorial_design(analysis))
    text += format_labelled_paragraph("", sentence);
  if (!analysis.factor_effects->anova) text += format_labelled_paragraph("", describe_missing_anova(analysis));
  if (has_model) {
    for (const auto make_table : {make_effect_table, make_model_mean_table, make_contrast_table})
      text += format_model_table(make_table(analysis), options);
  }
  if (has_model && options.verbose) {
    for (const auto make_table : {make_simple_contrast_table, make_variance_table})
      text += format_model_table(make_table(analysis), options);
  }
  text += format_model_table(make_anova_table(analysis), options);
  return text + "\n" + wrap_paragraph(describe_plain_test_scope(analysis));
}

}  // namespace meshjury::report
