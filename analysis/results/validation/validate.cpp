#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <map>
#include <ranges>
#include <vector>

#include <oneapi/tbb/parallel_for.h>

#include "analysis/results/multiple_testing.h"
#include "analysis/results/order.h"
#include "analysis/results/validation.h"
#include "analysis/results/validation/rows.h"
#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/validation/kendall_tau.h"
#include "core/context.h"
#include "core/text.h"

namespace meshjury::results {
namespace {

using statistics::MappingKind;
using statistics::undefined;

constexpr std::size_t min_rows_for_group_fit = 12;

std::vector<double> get_metric_values(const RowSet& rows, std::size_t metric) {
  return rows | std::views::transform([metric](const ValidationRow* row) { return row->values[metric]; }) |
         std::ranges::to<std::vector>();
}

RowSet filter_rows_with_value(RowSet rows, std::size_t metric) {
  std::erase_if(rows, [metric](const ValidationRow* row) { return !std::isfinite(row->values[metric]); });
  return rows;
}

std::string format_scale_key(const ValidationRow& row) {
  return row.part.empty() ? row.content : std::format("{}, part {}", row.content, row.part);
}

std::vector<double> apply_mapping(const statistics::Mapping& mapping, std::vector<double> values) {
  std::ranges::transform(values, values.begin(), mapping);
  return values;
}

MetricAgreement compute_metric_agreement(const RowSet& all_rows, const ValidationInput& input, std::size_t metric,
                                         bool with_fits) {
  const RowSet rows = filter_rows_with_value(all_rows, metric);
  MetricAgreement result{input.metrics[metric], rows.size(), undefined, undefined, undefined};
  if (rows.size() < 3) return result;
  const std::vector<double> x = get_metric_values(rows, metric);
  const std::vector<double> y = rows | std::views::transform(&ValidationRow::score) | std::ranges::to<std::vector>();
  result.pearson = statistics::compute_pearson(x, y);
  result.spearman = statistics::compute_spearman(x, y);
  result.kendall = statistics::compute_kendall_tau_b(x, y);
  if (!with_fits || !std::isfinite(result.pearson)) return result;
  for (const statistics::Mapping& mapping : statistics::fit_mappings(x, y)) {
    const int parameter_count = statistics::get_parameter_count(mapping.kind);
    if (std::ssize(rows) > parameter_count)
      result.fits.push_back({mapping, compute_row_errors(rows, apply_mapping(mapping, x), parameter_count)});
  }
  return result;
}

/// Returns the predicted scores of `rows`. The mapping is refitted if the metric also has values outside `rows`.
std::vector<double> predict_scores(const RowSet& rows, const Validation& validation, std::size_t metric,
                                   const statistics::Mapping& overall) {
  const std::vector<double> x = get_metric_values(rows, metric);
  if (validation.metrics[metric].n == rows.size()) return apply_mapping(overall, x);
  const std::vector<double> y = rows | std::views::transform(&ValidationRow::score) | std::ranges::to<std::vector>();
  if (overall.kind == MappingKind::cubic) return apply_mapping(statistics::fit_cubic_mapping(x, y), x);
  return apply_mapping(statistics::fit_mappings(x, y)[static_cast<std::size_t>(overall.kind)], x);
}

MetricDifference compare_metrics(const RowSet& all_rows, const Validation& validation, std::size_t a, std::size_t b) {
  const RowSet rows = filter_rows_with_value(filter_rows_with_value(all_rows, a), b);
  const MetricAgreement& first = validation.metrics[a];
  const MetricAgreement& second = validation.metrics[b];
  MetricDifference result{first.metric, second.metric, rows.size()};
  const int parameter_count = statistics::get_parameter_count(MappingKind::cubic);  // the logistic has the same count
  if (std::ssize(rows) <= parameter_count || !first.find_fit(MappingKind::cubic) ||
      !second.find_fit(MappingKind::cubic) || statistics::compute_sd(get_metric_values(rows, a)) == 0 ||
      statistics::compute_sd(get_metric_values(rows, b)) == 0) {
    return result;
  }
  const std::vector<double> predicted_a = predict_scores(rows, validation, a, first.find_best_monotone_fit()->mapping);
  const std::vector<double> predicted_b = predict_scores(rows, validation, b, second.find_best_monotone_fit()->mapping);
  result.test = statistics::compare_prediction_errors(compute_row_errors(rows, predicted_a, parameter_count),
                                                      compute_row_errors(rows, predicted_b, parameter_count),
                                                      statistics::compute_pearson(predicted_a, predicted_b));
  return result;
}

void remove_unscored_rows(ValidationInput& input) {
  std::vector<std::string> unscored;
  std::erase_if(input.rows, [&](const ValidationRow& row) {
    if (!std::isfinite(row.score)) unscored.push_back(row.stimulus);
    return !std::isfinite(row.score);
  });
  if (!unscored.empty())
    input.notes.push_back(std::format("Left out for want of a score: {}.", join_truncated(unscored)));
}

void note_missing_values(ValidationInput& input) {
  std::map<std::vector<std::string>, std::vector<std::string>> metrics_lacking;
  for (std::size_t metric = 0; metric < input.metrics.size(); ++metric) {
    std::vector<std::string> stimuli;
    for (const ValidationRow& row : input.rows) {
      if (!row.is_reference && !std::isfinite(row.values[metric])) stimuli.push_back(row.stimulus);
    }
    if (!stimuli.empty()) metrics_lacking[stimuli].push_back(input.metrics[metric]);
  }
  for (const auto& [stimuli, metrics] : metrics_lacking) {
    input.notes.push_back(std::format("No value of {} for {}: {}.", join_strings(metrics, ", "),
                                      format_count(stimuli.size(), "stimulus", "stimuli"), join_truncated(stimuli)));
  }
}

/// Makes scores relative to their content's reference if they have no common origin. Returns false if the contents
/// cannot be pooled.
bool align_score_origins(ValidationInput& input) {
  if (input.common_origin) return true;
  std::map<std::string, std::vector<ValidationRow>> references;
  for (const ValidationRow& row : input.rows) {
    std::vector<ValidationRow>& scale_references = references[format_scale_key(row)];
    if (row.is_reference) scale_references.push_back(row);
  }
  if (references.size() <= 1) return true;
  std::vector<std::string> unanchored_scales;
  for (const auto& [origin, scale_references] : references) {
    if (scale_references.size() != 1) unanchored_scales.push_back(origin);
  }
  if (!unanchored_scales.empty()) {
    input.notes.push_back(std::format(
        "The contents are not pooled: scores from choices share no origin across contents, and there is no single "
        "reference to measure from in {}. The overall correlations are the means of the contents' own.",
        join_truncated(unanchored_scales)));
    return false;
  }
  for (ValidationRow& row : input.rows) {
    const ValidationRow& reference = references[format_scale_key(row)].front();
    row.score -= reference.score;
    row.ci95 = row.is_reference ? 0 : std::hypot(row.ci95, reference.ci95);
  }
  input.notes.emplace_back("Each score is measured from its content's reference, so that contents can be pooled.");
  return true;
}

MetricAgreement compute_mean_agreement(const Validation& validation, std::size_t metric) {
  std::array<std::vector<double>, 3> coefficients;
  std::size_t n = 0;
  for (const ValidationGroup& group : validation.per_content) {
    const MetricAgreement& entry = group.metrics[metric];
    if (std::isnan(entry.pearson)) continue;
    n += entry.n;
    coefficients[0].push_back(entry.pearson);
    coefficients[1].push_back(entry.spearman);
    coefficients[2].push_back(entry.kendall);
  }
  return {validation.input.metrics[metric], n, statistics::compute_mean(coefficients[0]),
          statistics::compute_mean(coefficients[1]), statistics::compute_mean(coefficients[2])};
}

/// Adds one group for each name, in natural order, unless there is only one name.
void add_groups(const RowSet& all_rows, const std::function<std::string(const ValidationRow&)>& get_group_name,
                const std::string& factor, std::vector<ValidationGroup>& groups, std::vector<RowSet>& members) {
  std::map<std::string, RowSet> named;
  for (const ValidationRow* row : all_rows) named[get_group_name(*row)].push_back(row);
  if (!factor.empty()) named.erase("");
  if (named.size() < 2) return;
  std::vector<std::string> names =
      named | std::views::transform([](const auto& entry) { return entry.first; }) | std::ranges::to<std::vector>();
  std::ranges::sort(names, is_level_less);
  for (const std::string& name : names) {
    groups.push_back({factor, name});
    members.push_back(std::move(named[name]));
  }
}

void add_agreements(Validation& validation, const RowSet& all_rows) {
  const ValidationInput& input = validation.input;
  std::vector<RowSet> members{all_rows};
  add_groups(all_rows, format_scale_key, "", validation.per_content, members);
  for (std::size_t factor = 0; validation.pooled && factor < input.factors.size(); ++factor) {
    add_groups(
        all_rows, [&](const ValidationRow& row) { return row.levels[factor]; }, input.factors[factor],
        validation.per_factor, members);
  }
  std::vector<std::vector<MetricAgreement>*> results{&validation.metrics};
  for (ValidationGroup& group : validation.per_content) results.push_back(&group.metrics);
  for (ValidationGroup& group : validation.per_factor) results.push_back(&group.metrics);
  const std::size_t metric_count = input.metrics.size();
  for (auto* result : results) result->resize(metric_count);
  tbb::parallel_for(std::size_t{0}, results.size() * metric_count, [&](std::size_t job) {
    const std::size_t set = job / metric_count;
    const bool with_fits = set == 0 ? validation.pooled : members[set].size() >= min_rows_for_group_fit;
    (*results[set])[job % metric_count] = compute_metric_agreement(members[set], input, job % metric_count, with_fits);
  });
  for (std::size_t metric = 0; metric < metric_count; ++metric) {
    if (!validation.pooled) validation.metrics[metric] = compute_mean_agreement(validation, metric);
    if (std::isnan(validation.metrics[metric].pearson)) {
      validation.notes.push_back(
          std::format("{} has no correlation: that needs three stimuli that differ in it and in their scores.",
                      input.metrics[metric]));
    }
  }
}

double compute_row_standard_error(const ValidationRow* row) {
  const double from_votes = row->sd / std::sqrt(row->n);
  return std::isnan(from_votes) ? row->ci95 / 1.96 : from_votes;
}

void add_krasula_analysis(Validation& validation, RowSet rows, const Context& context) {
  std::erase_if(rows, [](const ValidationRow* row) { return std::isnan(compute_row_standard_error(row)); });
  // All metrics must be evaluated on the same pairs. A metric that lacks many rows is excluded, instead of those rows.
  std::size_t max_row_count = 0;
  for (const MetricAgreement& metric : validation.metrics) max_row_count = std::max(max_row_count, metric.n);
  std::vector<std::size_t> chosen;
  for (std::size_t metric = 0; metric < validation.metrics.size(); ++metric) {
    if (std::isnan(validation.metrics[metric].pearson) || 10 * validation.metrics[metric].n < 7 * max_row_count)
      continue;
    chosen.push_back(metric);
    rows = filter_rows_with_value(rows, metric);
  }
  std::map<std::string, std::pair<std::size_t, std::size_t>> origins;  // group index and size
  std::vector<std::size_t> groups;
  std::size_t pair_count = 0;
  for (const ValidationRow* row : rows) {
    auto& [group_index, size] =
        origins.try_emplace(validation.pooled ? "" : format_scale_key(*row), origins.size(), 0).first->second;
    groups.push_back(group_index);
    pair_count += size++;
  }
  if (pair_count == 0 || chosen.empty()) return;
  if (pair_count > validation.input.max_pair_count) {
    validation.notes.push_back(
        std::format("Krasula's analysis is left out, as it would take {} pairs of stimuli; correlate {} allows more.",
                    pair_count, context.get_setting_name(most_pairs_setting)));
    return;
  }
  std::vector<std::vector<double>> values;
  for (const std::size_t metric : chosen) {
    values.push_back(get_metric_values(rows, metric));
    validation.krasula_metrics.push_back(validation.metrics[metric].metric);
  }
  validation.krasula = statistics::compute_krasula_analysis(
      rows | std::views::transform(&ValidationRow::score) | std::ranges::to<std::vector>(),
      rows | std::views::transform(compute_row_standard_error) | std::ranges::to<std::vector>(), groups, values);
}

}  // namespace

const MetricFit* MetricAgreement::find_fit(MappingKind kind) const {
  const auto found = std::ranges::find(fits, kind, [](const MetricFit& entry) { return entry.mapping.kind; });
  return found == fits.end() ? nullptr : &*found;
}

const MetricFit* MetricAgreement::find_best_monotone_fit() const {
  const MetricFit* cubic = find_fit(MappingKind::cubic);
  const MetricFit* logistic = find_fit(MappingKind::logistic4);
  return cubic && logistic && logistic->errors.rmse < cubic->errors.rmse ? logistic : cubic;
}

Validation validate_metrics(ValidationInput input, const Context& context) {
  remove_unscored_rows(input);
  note_missing_values(input);
  Validation validation{.pooled = align_score_origins(input)};
  validation.notes = std::move(input.notes);
  validation.input = std::move(input);
  RowSet all_rows;
  for (const ValidationRow& row : validation.input.rows) all_rows.push_back(&row);

  add_agreements(validation, all_rows);
  std::vector<std::array<std::size_t, 2>> pairs;
  for (std::size_t a = 0; validation.pooled && a < validation.metrics.size(); ++a) {
    for (std::size_t b = a + 1; b < validation.metrics.size(); ++b) pairs.push_back({a, b});
  }
  validation.differences.resize(pairs.size());
  tbb::parallel_for(std::size_t{0}, pairs.size(), [&](std::size_t i) {
    validation.differences[i] = compare_metrics(all_rows, validation, pairs[i][0], pairs[i][1]);
  });
  const std::vector<double> adjusted_p =
      adjust_by_holm(validation.differences, [](const MetricDifference& pair) { return pair.test.zou_p; });
  for (std::size_t i = 0; i < pairs.size(); ++i) validation.differences[i].p_holm = adjusted_p[i];
  add_krasula_analysis(validation, all_rows, context);
  add_pan_fit(validation, all_rows);
  return validation;
}

}  // namespace meshjury::results
