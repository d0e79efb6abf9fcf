#include <algorithm>
#include <cmath>
#include <format>
#include <map>

#include "analysis/report/plots/chart.h"
#include "analysis/report/plots/text_format.h"
#include "analysis/report/sections/scores.h"
#include "analysis/report/sections/section_builders.h"
#include "core/text.h"

namespace meshjury::report {
namespace {

using results::MetricAgreement;
using results::Validation;

constexpr auto drawn_fit = statistics::MappingKind::logistic4;

std::string get_metric_title(const StudyContext& context, const std::string& metric) {
  const auto known = context.metric_titles.find(metric);
  return known == context.metric_titles.end() ? metric : known->second;
}

std::string format_caveat(const StudyContext& context) {
  return std::string(context.validation->pooled
                         ? ""
                         : " The contents' scores share no origin, so each figure is the mean over contents.") +
         (context.circular ? " Circular: the simulated observers follow geometric error." : "");
}

std::size_t get_max_row_count(const Validation& validation) {
  std::size_t max_count = 0;
  for (const MetricAgreement& metric : validation.metrics) max_count = std::max(max_count, metric.n);
  return max_count;
}

// A metric that applies to only some of the stimuli is not comparable with the others, so it is sorted after them.
std::vector<std::size_t> argsort_metrics(const Validation& validation) {
  const std::size_t max_row_count = get_max_row_count(validation);
  std::vector<double> sort_keys;
  sort_keys.reserve(validation.metrics.size());
  for (const MetricAgreement& metric : validation.metrics) {
    sort_keys.push_back(std::abs(metric.spearman) - (10 * metric.n < 9 * max_row_count ? 1 : 0));
  }
  return argsort_by_score(sort_keys, true);
}

Panel make_scatter_panel(const StudyContext& context, std::size_t metric,
                         const std::map<std::string, PaletteIndex>& palette_indices, const Axis& y) {
  const Validation& validation = *context.validation;
  const MetricAgreement& agreement = validation.metrics[metric];
  const auto unit = context.metric_units.find(agreement.metric);
  Panel panel{get_metric_title(context, agreement.metric),
              {unit == context.metric_units.end() ? agreement.metric : unit->second},
              y};
  if (agreement.n < get_max_row_count(validation)) panel.x.label += std::format(", n = {}", agreement.n);
  for (const auto& [content, palette_index] : palette_indices) panel.series.push_back({content, palette_index});
  if (palette_indices.empty()) panel.series.emplace_back();
  std::vector<double> values;
  const std::size_t stride = 1 + validation.input.rows.size() / 4000;
  for (std::size_t i = 0; i < validation.input.rows.size(); i += stride) {
    const results::ValidationRow& row = validation.input.rows[i];
    if (!std::isfinite(row.values[metric])) continue;
    values.push_back(row.values[metric]);
    panel.series[palette_indices.empty() ? 0 : static_cast<std::size_t>(palette_indices.at(row.content))]
        .points.push_back({.x = values.back(), .y = row.score, .name = row.stimulus});
  }
  const double low = statistics::compute_quantile(values, 0);
  const double high = statistics::compute_quantile(values, 1);
  panel.x.logarithmic =
      low > 0 && high > 30 * low && high < 1e7 * low && statistics::compute_quantile(values, 0.5) < high / 5;
  panel.remark = "Spearman " + format_fixed(agreement.spearman, 2);
  if (const results::MetricFit* fit = agreement.find_fit(drawn_fit)) {
    panel.remark += ", Pearson after fit " + format_fixed(fit->errors.pearson, 2);
    Series curve{"logistic fit", black, Series::Style::guide};
    for (int step = 0; step <= 80; ++step) {
      const double x =
          panel.x.logarithmic ? low * std::pow(high / low, step / 80.0) : std::lerp(low, high, step / 80.0);
      curve.points.push_back({x, fit->mapping(x)});
    }
    panel.series.push_back(std::move(curve));
  }
  return panel;
}

Figure make_scatter_figure(const Analysis& analysis, const StudyContext& context,
                           const std::vector<std::size_t>& order) {
  const Validation& validation = *context.validation;
  std::map<std::string, PaletteIndex> palette_indices;
  for (const results::ValidationRow& row : validation.input.rows) palette_indices[row.content];
  if (palette_indices.size() > 10) palette_indices.clear();
  PaletteIndex next = 0;
  for (auto& [content, palette_index] : palette_indices) palette_index = next++;
  const bool anchored = !analysis.score.common_origin && validation.pooled;
  const Axis y = anchored ? Axis{analysis.score.name + " from the reference"} : make_score_axis(analysis);
  std::vector<Panel> panels;
  std::size_t defined_count = 0;
  for (const std::size_t metric : order) {
    if (std::isnan(validation.metrics[metric].spearman) || ++defined_count > max_panels) continue;
    panels.push_back(make_scatter_panel(context, metric, palette_indices, y));
  }
  return {"metrics",
          std::format("{} against each metric, best agreement first{}.{}{}{}", analysis.score.name,
                      validation.pooled ? ", with the fitted 4-parameter logistic" : "",
                      format_truncation_note(max_panels, defined_count, "metrics"),
                      validation.input.rows.size() >= 4000 ? " An even sample of the stimuli is drawn." : "",
                      format_caveat(context)),
          draw_chart(panels)};
}

Table make_agreement_table(const StudyContext& context, const std::vector<std::size_t>& order) {
  const Validation& validation = *context.validation;
  Table table{
      "metric-agreement",
      std::string("Agreement of the metrics with the scores, best first.") +
          (validation.pooled
               ? " PLCC with its 95% interval, RMSE and the outlier ratio (OR) are after a 4-parameter logistic fit."
               : "") +
          format_caveat(context),
      {"Metric", "n"}};
  for (const char* name : {"Pearson", "Spearman", "Kendall"})
    table.columns.emplace_back(name, NumberFormat::correlation);
  if (validation.pooled) {
    for (const char* name : {"PLCC", "95% low", "95% high"})
      table.columns.emplace_back(name, NumberFormat::correlation);
    table.columns.insert(table.columns.end(), {"RMSE", {"OR", NumberFormat::correlation}});
  }
  for (const std::size_t i : order) {
    const MetricAgreement& metric = validation.metrics[i];
    table.rows.push_back({get_metric_title(context, metric.metric), make_count_cell(metric.n), metric.pearson,
                          metric.spearman, metric.kendall});
    if (const results::MetricFit* fit = metric.find_fit(drawn_fit)) {
      const statistics::PredictionErrors& errors = fit->errors;
      table.rows.back().insert(table.rows.back().end(), {errors.pearson, errors.pearson_low, errors.pearson_high,
                                                         errors.rmse, errors.outlier_ratio});
    }
    table.rows.back().resize(table.columns.size());
  }
  return table;
}

Table make_fit_table(const StudyContext& context, const std::vector<std::size_t>& order) {
  Table table{"metric-fits",
              "Every fitted mapping. RMSE* counts only what lies outside a score's interval." + format_caveat(context),
              {"Metric",
               "Mapping",
               {"PLCC", NumberFormat::correlation},
               "RMSE",
               "RMSE*",
               {"OR", NumberFormat::correlation},
               "Monotone"}};
  table.priority = Table::Priority::minor;
  for (const std::size_t i : order) {
    const MetricAgreement& metric = context.validation->metrics[i];
    for (const auto& [mapping, errors] : metric.fits) {
      table.rows.push_back({get_metric_title(context, metric.metric),
                            std::string(statistics::get_mapping_name(mapping.kind)), errors.pearson, errors.rmse,
                            errors.rmse_star, errors.outlier_ratio, mapping.monotone ? "yes" : "no"});
    }
  }
  return table;
}

Figure make_metric_significance_figure(const StudyContext& context, const std::vector<std::size_t>& order) {
  results::Grouping metrics;
  std::map<std::string, std::size_t> index_by_name;
  for (const std::size_t i : order) {
    const MetricAgreement& metric = context.validation->metrics[i];
    const results::MetricFit* fit = metric.find_best_monotone_fit();
    if (fit == nullptr || index_by_name.size() == max_panels) continue;
    index_by_name[metric.metric] = metrics.groups.size();
    metrics.groups.push_back({.name = metric.metric, .estimate = {.score = fit->errors.pearson}});
  }
  for (const auto& [a, b, n, test, p_holm] : context.validation->differences) {
    if (!index_by_name.contains(a) || !index_by_name.contains(b)) continue;
    metrics.differences.push_back(
        {index_by_name[a], index_by_name[b], {.score = test.zou_low + test.zou_high}, test.zou_p, p_holm});
  }
  return {"metric-significance",
          "Which metrics differ in Pearson's r at the 5% level, by Zou's method with Holm's correction over all pairs "
          "of metrics, each after the closer of its 4-parameter logistic and monotone cubic fits." +
              format_truncation_note(max_panels, order.size(), "metrics") + format_caveat(context),
          draw_significance({&metrics, 1}, true, false)};
}

Table make_metric_difference_table(const StudyContext& context) {
  Table table{"metric-differences",
              "Zou's 95% interval for Pearson's r of A minus that of B, after those fits. Holm's correction applies to "
              "the p-values and not to the intervals. Significant differences are in bold." +
                  format_caveat(context),
              {"A",
               "B",
               "n",
               {"95% low", NumberFormat::correlation},
               {"95% high", NumberFormat::correlation},
               {"p", NumberFormat::p_value},
               {"p (Holm)", NumberFormat::p_value}}};
  table.priority = Table::Priority::minor;
  for (const results::MetricDifference& pair : context.validation->differences) {
    if (std::isnan(pair.p_holm)) continue;
    if (pair.is_significant()) table.bold.emplace(table.rows.size(), table.columns.size() - 1);
    table.rows.push_back({get_metric_title(context, pair.a), get_metric_title(context, pair.b), make_count_cell(pair.n),
                          pair.test.zou_low, pair.test.zou_high, pair.test.zou_p, pair.p_holm});
  }
  return table;
}

// Returns a sentence on how many other metrics `metric` beats significantly, or nothing if none was tested.
std::string describe_metric_lead(const Validation& validation, const std::string& metric) {
  std::size_t tested_count = 0;
  std::size_t beaten_count = 0;
  for (const results::MetricDifference& pair : validation.differences) {
    if (std::isnan(pair.p_holm) || (pair.a != metric && pair.b != metric)) continue;
    ++tested_count;
    const bool is_higher = (pair.test.zou_low + pair.test.zou_high > 0) == (pair.a == metric);
    if (pair.is_significant() && is_higher) ++beaten_count;
  }
  if (tested_count == 0) return {};
  return std::format(
      "After Holm's correction, its fitted Pearson correlation is significantly higher than that of {} of {}.",
      beaten_count, format_count(tested_count, "other metric"));
}

Table make_subset_table(const StudyContext& context, const std::vector<std::size_t>& order) {
  Table table{
      "metric-agreement-by-group",
      "Agreement within each content and each level of a factor." + std::string(context.circular ? " Circular." : ""),
      {"By", "Level", "Metric", "n", {"Pearson", NumberFormat::correlation}, {"Spearman", NumberFormat::correlation}}};
  table.priority = Table::Priority::minor;
  for (const auto* groups : {&context.validation->per_content, &context.validation->per_factor}) {
    for (const results::ValidationGroup& group : *groups) {
      if (!table.rows.empty()) table.ruled_rows.insert(table.rows.size());
      for (const std::size_t i : order) {
        const MetricAgreement& metric = group.metrics[i];
        table.rows.push_back({group.factor.empty() ? "content" : group.factor, group.name,
                              get_metric_title(context, metric.metric), make_count_cell(metric.n), metric.pearson,
                              metric.spearman});
      }
    }
  }
  return table;
}

void add_krasula_blocks(Section& section, const StudyContext& context) {
  const Validation& validation = *context.validation;
  if (!validation.krasula) return;
  const std::vector<statistics::KrasulaMetric>& metrics = validation.krasula->metrics;
  Table table{
      "krasula",
      std::format("Krasula's analysis of {} pairs of stimuli, {} of them different to the observers. C0 is the share "
                  "of those that a metric orders rightly.{}",
                  validation.krasula->pair_count, validation.krasula->different_count,
                  context.circular ? " Circular." : ""),
      {"Metric",
       {"AUC different or similar", NumberFormat::correlation},
       {"AUC better or worse", NumberFormat::correlation},
       {"C0", NumberFormat::correlation}}};
  const Axis false_rate{"False positive rate", {0, 1}};
  const Axis true_rate{"True positive rate", {0, 1}};
  std::vector<Panel> panels{{"Different or similar", false_rate, true_rate},
                            {"Better or worse", false_rate, true_rate}};
  std::vector<double> areas(metrics.size());
  // Many metrics order all pairs correctly, so the other AUC breaks ties.
  for (std::size_t i = 0; i < metrics.size(); ++i)
    areas[i] = metrics[i].auc_better_worse + 1e-12 * std::fmax(metrics[i].auc_different_similar, 0);
  for (const std::size_t i : argsort_by_score(areas, true)) {
    const std::string title = get_metric_title(context, validation.krasula_metrics[i]);
    const auto palette_index = static_cast<PaletteIndex>(table.rows.size());
    table.rows.push_back({title, metrics[i].auc_different_similar, metrics[i].auc_better_worse, metrics[i].c0});
    if (palette_index >= 5 || std::isnan(areas[i])) continue;
    for (std::size_t panel = 0; panel < 2; ++panel) {
      Series curve{title, palette_index, Series::Style::line, {}, palette_index % 2 == 1};
      for (const auto& [x, y] : panel == 0 ? metrics[i].different_similar : metrics[i].better_worse)
        curve.points.push_back({x, y});
      panels[panel].series.push_back(std::move(curve));
    }
  }
  if (panels[1].series.empty()) return;
  section.add_block(
      Figure{"krasula",
             "ROC curves of the best metrics: whether they tell different pairs of stimuli from similar ones, and "
             "the better of a different pair from the worse." +
                 std::string(context.circular ? " Circular." : ""),
             draw_chart(panels)});
  section.add_block(std::move(table));
}

}  // namespace

Finding make_metric_finding(const StudyContext& context) {
  Finding finding{"Best metric"};
  if (context.validation == nullptr) return {};
  const Validation& validation = *context.validation;
  std::vector<std::size_t> order = argsort_metrics(validation);
  std::erase_if(order, [&](std::size_t i) { return std::isnan(validation.metrics[i].spearman); });
  if (order.empty()) return {"Best metric", "No correlation can be determined from these scores"};
  const MetricAgreement& best = validation.metrics[order[0]];
  finding.answer =
      std::format("{}: Spearman {}", get_metric_title(context, best.metric), format_fixed(best.spearman, 2));
  if (const results::MetricFit* fit = best.find_fit(drawn_fit)) {
    finding.answer += std::format(", Pearson {} after a logistic fit", format_fixed(fit->errors.pearson, 2));
  }
  if (context.circular) finding.details.emplace_back(circular_warning);
  std::vector<std::string> next;
  for (std::size_t position = 1; position < std::min<std::size_t>(order.size(), 4); ++position) {
    const MetricAgreement& metric = validation.metrics[order[position]];
    next.push_back(get_metric_title(context, metric.metric) + ' ' + format_fixed(metric.spearman, 2));
  }
  finding.details.push_back(std::format("{} {} stimuli.{}", validation.pooled ? "Over" : "The mean over contents, from",
                                        best.n,
                                        next.empty() ? "" : " Next by Spearman: " + join_strings(next, ", ") + '.'));
  if (const std::string lead = describe_metric_lead(validation, best.metric); !lead.empty())
    finding.details.push_back(lead);
  return finding;
}

Section make_metric_section(const Analysis& analysis, const StudyContext& context) {
  Section section{"Metrics"};
  if (context.validation == nullptr) return section;
  const Validation& validation = *context.validation;
  const std::vector<std::size_t> order = argsort_metrics(validation);
  section.add_block(make_scatter_figure(analysis, context, order));
  section.add_block(make_agreement_table(context, order));
  Paragraph notes;
  for (const std::string& note : validation.notes) notes.append_text(note);
  for (const std::string& note : context.metric_notes) notes.append_text(note);
  section.add_block(notes);
  section.add_block(make_metric_significance_figure(context, order));
  section.add_block(make_metric_difference_table(context));
  add_krasula_blocks(section, context);
  if (const auto& pan = validation.pan) {
    section.append_text(std::format(
        "Pan's model over {} and {} has m = {}, M = {} and c = {}. It predicts the scores with Pearson {} and RMSE {}.",
        pan->geometry_factor, pan->texture_factor, format_significant(pan->model.min_quality),
        format_significant(pan->model.max_quality), format_significant(pan->model.exponent),
        format_fixed(pan->errors.pearson, 3), format_significant(pan->errors.rmse)));
  }
  section.add_block(make_fit_table(context, order));
  section.add_block(make_subset_table(context, order));
  return section;
}

}  // namespace meshjury::report
