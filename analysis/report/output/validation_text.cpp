#include <algorithm>
#include <cmath>
#include <format>

#include "analysis/report/output/text_layout.h"
#include "analysis/report/output/validation_output.h"
#include "analysis/results/validation.h"
#include "core/text.h"

namespace meshjury::report {
namespace {

std::string format_interval_bounds(double low, double high) {
  return std::isnan(low) ? "" : std::format("{:.3f} to {:.3f}", low, high);
}

std::string format_correlations(const results::Validation& validation, const TextOptions& options) {
  TextTable table{{"metric", "n", "Pearson", "Spearman", "Kendall"}};
  for (const results::MetricAgreement& result : validation.metrics)
    table.rows.push_back(
        {result.metric, static_cast<double>(result.n), result.pearson, result.spearman, result.kendall});
  const std::string title = validation.pooled ? "Correlation with " : "Mean correlation within a content, with ";
  return format_table_section(title + validation.input.score_label, std::move(table), options);
}

std::string format_metric_fits(const results::Validation& validation, const TextOptions& options) {
  TextTable table{{"metric", "fit", "Pearson", "95% interval", "RMSE", "RMSE*", "outlier ratio", "remark"}};
  bool has_intervals = false;
  for (const results::MetricAgreement& metric : validation.metrics) {
    for (const auto& [mapping, errors] : metric.fits) {
      if (mapping.kind == statistics::MappingKind::linear) continue;
      has_intervals = has_intervals || !std::isnan(errors.rmse_star);
      const char* remark = !mapping.monotone ? "not monotone" : mapping.on_search_boundary ? "a step or a tail" : "";
      table.rows.push_back({metric.metric, std::string(statistics::get_mapping_name(mapping.kind)), errors.pearson,
                            format_interval_bounds(errors.pearson_low, errors.pearson_high), errors.rmse,
                            errors.rmse_star, errors.outlier_ratio, remark});
    }
  }
  return format_table_section(
      has_intervals ? "After mapping to the scores (RMSE* and outliers: errors beyond a score's 95% interval)"
                    : "After mapping to the scores (RMSE* and outliers need an interval for every score)",
      std::move(table), options);
}

std::string format_metric_differences(const results::Validation& validation, const TextOptions& options) {
  TextTable table{{"a", "b", "Pearson a - b, 95% interval", "p (Holm)", "better"}};
  for (const results::MetricDifference& pair : validation.differences) {
    if (std::isnan(pair.p_holm)) continue;
    const std::string& better_metric = pair.test.zou_low + pair.test.zou_high > 0 ? pair.a : pair.b;
    table.rows.push_back({pair.a, pair.b, format_interval_bounds(pair.test.zou_low, pair.test.zou_high),
                          pair.p_holm < 0.001 ? "< 0.001" : std::format("{:7.3f}", pair.p_holm),
                          pair.is_significant() ? better_metric : ""});
  }
  const std::string title = std::format(
      "Between metrics, each after the closer of logistic4 and cubic (better: p < 0.05 by Zou's method, with Holm's "
      "correction for {}; the intervals are uncorrected)",
      format_count(table.rows.size(), "pair"));
  return format_table_section(title, std::move(table), options);
}

std::string format_krasula_analysis(const results::Validation& validation, const TextOptions& options) {
  const statistics::KrasulaAnalysis& krasula = validation.krasula.value();
  TextTable table{{"metric", "AUC different/similar", "AUC better/worse", "rightly ordered"}};
  for (std::size_t i = 0; i < krasula.metrics.size(); ++i) {
    const statistics::KrasulaMetric& result = krasula.metrics[i];
    table.rows.push_back(
        {validation.krasula_metrics[i], result.auc_different_similar, result.auc_better_worse, result.c0});
  }
  return format_table_section(std::format("Krasula's ROC analysis: observers tell {} of {} pairs apart",
                                          krasula.different_count, krasula.pair_count),
                              std::move(table), options);
}

std::string format_validation_groups(const std::vector<results::ValidationGroup>& groups,
                                     const std::vector<std::string>& metrics, const std::string& group_label,
                                     const TextOptions& options) {
  TextTable table{{group_label, "n"}};
  table.columns.append_range(metrics);
  const auto has_correlation = [](const results::MetricAgreement& metric) { return !std::isnan(metric.spearman); };
  for (const results::ValidationGroup& group : groups) {
    if (std::ranges::none_of(group.metrics, has_correlation)) continue;
    table.rows.push_back({group.factor.empty() ? group.name : group.factor + " = " + group.name,
                          static_cast<double>(std::ranges::max(group.metrics, {}, &results::MetricAgreement::n).n)});
    for (const results::MetricAgreement& metric : group.metrics) table.rows.back().emplace_back(metric.spearman);
  }
  return format_table_section("Spearman within each " + group_label, std::move(table), options, 40);
}

std::string format_pan_fit(const results::PanFit& pan) {
  return '\n' +
         wrap_paragraph(std::format("Model of {} (geometry) and {} (texture), after Pan: m = {:.3f}, M = {:.3f}, "
                                    "c = {:.3f}; Pearson {:.3f}, RMSE {:.3f}",
                                    pan.geometry_factor, pan.texture_factor, pan.model.min_quality,
                                    pan.model.max_quality, pan.model.exponent, pan.errors.pearson, pan.errors.rmse));
}

std::string format_notes_and_correlations(const results::Validation& validation, const TextOptions& options) {
  std::string text;
  for (const std::string& note : validation.notes) text += format_labelled_paragraph("Note", note);
  text += format_correlations(validation, options);
  return text.substr(text.starts_with('\n') ? 1 : 0);
}

}  // namespace

std::string format_as_short_text(const results::Validation& validation, const TextOptions& options) {
  return format_notes_and_correlations(validation, options);
}

std::string format_as_text(const results::Validation& validation, const TextOptions& options) {
  std::string text = format_notes_and_correlations(validation, options) + format_metric_fits(validation, options);
  text += format_metric_differences(validation, options);
  if (validation.krasula) text += format_krasula_analysis(validation, options);
  text += format_validation_groups(validation.per_content, validation.input.metrics, "content", options);
  text += format_validation_groups(validation.per_factor, validation.input.metrics, "factor level", options);
  if (validation.pan) text += format_pan_fit(*validation.pan);
  return text;
}

}  // namespace meshjury::report
