#include <cmath>

#include "analysis/report/output/validation_output.h"
#include "analysis/results/multiple_testing.h"
#include "analysis/results/validation.h"
#include "analysis/statistics/basic/distributions.h"
#include "core/json.h"

namespace meshjury::report {
namespace {

/// Reserves capacity, since an ordered JSON object copies all of its members whenever it grows.
Json make_reserved_object(std::size_t member_count) {
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(member_count);
  return json;
}

Json make_errors_json(const statistics::PredictionErrors& errors) {
  Json json = make_reserved_object(17);
  json["pearson"] = errors.pearson;
  json["rmse"] = errors.rmse;
  json["sse"] = errors.sse;
  json["d"] = errors.parameter_count;
  json["pearson_ci95"] = std::array{errors.pearson_low, errors.pearson_high};
  json["rmse_ci95"] = std::array{errors.rmse_low, errors.rmse_high};
  json["rmse_n"] = errors.rmse_n;
  json["rmse_star"] = errors.rmse_star;
  json["outliers"] = errors.outlier_count;
  json["outlier_ratio"] = errors.outlier_ratio;
  json["outlier_ratio_ci95_half_width"] = errors.outlier_ratio_half_width;
  json["outliers_2sd"] = errors.outlier_2sd_count;
  return json;
}

Json make_fit_json(const results::MetricFit* fit) {
  if (!fit) return make_errors_json({});
  Json json = make_errors_json(fit->errors);
  json["parameters"] = fit->mapping.get_parameters();
  json["x_min"] = fit->mapping.x_min;
  json["x_max"] = fit->mapping.x_max;
  json["monotone"] = fit->mapping.monotone;
  json["on_search_boundary"] = fit->mapping.on_search_boundary;
  return json;
}

/// With `include_missing_fits`, used for the overall results, every fit has a key. A group lists only the fits that it
/// has.
Json make_agreements_json(const std::vector<results::MetricAgreement>& metrics, bool include_missing_fits) {
  Json list = Json::array();
  for (const results::MetricAgreement& metric : metrics) {
    Json fits = make_reserved_object(statistics::all_mapping_kinds.size());
    for (const statistics::MappingKind kind : statistics::all_mapping_kinds) {
      if (include_missing_fits || metric.find_fit(kind))
        fits[std::string(statistics::get_mapping_name(kind))] = make_fit_json(metric.find_fit(kind));
    }
    list.push_back({{"metric", metric.metric},
                    {"n", metric.n},
                    {"pearson", metric.pearson},
                    {"spearman", metric.spearman},
                    {"kendall", metric.kendall}});
    list.back()["fits"] = std::move(fits);
  }
  return list;
}

Json make_groups_json(const std::vector<results::ValidationGroup>& groups) {
  Json list = Json::array();
  for (const results::ValidationGroup& group : groups) {
    list.push_back(group.factor.empty() ? Json{{"content", group.name}}
                                        : Json{{"factor", group.factor}, {"level", group.name}});
    list.back()["metrics"] = make_agreements_json(group.metrics, false);
  }
  return list;
}

Json make_krasula_json(const statistics::KrasulaAnalysis& krasula, const std::vector<std::string>& names) {
  Json json{{"pairs", krasula.pair_count},
            {"different", krasula.different_count},
            {"metrics", Json::array()},
            {"differences", Json::array()}};
  for (std::size_t i = 0; i < names.size(); ++i) {
    const statistics::KrasulaMetric& metric = krasula.metrics[i];
    json["metrics"].push_back({{"metric", names[i]},
                               {"orientation", metric.orientation},
                               {"auc_different_similar", metric.auc_different_similar},
                               {"auc_better_worse", metric.auc_better_worse},
                               {"c0", metric.c0},
                               {"threshold_95", metric.threshold_95}});
  }
  using Test = statistics::KrasulaDifference;
  const std::vector<double> different_similar_p =
      results::adjust_by_holm(krasula.differences, &Test::p_different_similar);
  const std::vector<double> better_worse_p = results::adjust_by_holm(krasula.differences, &Test::p_better_worse);
  const std::vector<double> c0_p = results::adjust_by_holm(krasula.differences, &Test::p_c0);
  for (std::size_t i = 0; i < krasula.differences.size(); ++i) {
    const Test& test = krasula.differences[i];
    json["differences"].push_back({{"a", names[test.a]},
                                   {"b", names[test.b]},
                                   {"p_different_similar", test.p_different_similar},
                                   {"p_different_similar_holm", different_similar_p[i]},
                                   {"p_better_worse", test.p_better_worse},
                                   {"p_better_worse_holm", better_worse_p[i]},
                                   {"p_c0", test.p_c0},
                                   {"p_c0_holm", c0_p[i]}});
  }
  return json;
}

Json make_differences_json(const std::vector<results::MetricDifference>& differences) {
  const std::vector<double> fisher_p =
      results::adjust_by_holm(differences, [](const results::MetricDifference& pair) { return pair.test.fisher_p; });
  // The F-test's direction is chosen from the data, so the family consists of the two-sided p-values.
  const std::vector<double> rmse_p = results::adjust_by_holm(
      differences, [](const results::MetricDifference& pair) { return 2 * pair.test.rmse_p_one_sided; });
  const std::vector<double> outlier_p = results::adjust_by_holm(differences, [](const results::MetricDifference& pair) {
    return 2 * statistics::compute_normal_cdf(-std::abs(pair.test.outlier_z));
  });
  Json json = Json::array();
  for (std::size_t i = 0; i < differences.size(); ++i) {
    const results::MetricDifference& difference = differences[i];
    const statistics::PredictionDifference& test = difference.test;
    json.push_back({{"a", difference.a},
                    {"b", difference.b},
                    {"n", difference.n},
                    {"fisher_z", test.fisher_z},
                    {"fisher_p", test.fisher_p},
                    {"fisher_p_holm", fisher_p[i]},
                    {"rmse_f", test.rmse_f},
                    {"rmse_f_critical", test.rmse_f_critical},
                    {"rmse_p_one_sided", test.rmse_p_one_sided},
                    {"rmse_p_holm", rmse_p[i]},
                    {"r_between", test.r_between},
                    {"zou_ci95", {test.zou_low, test.zou_high}},
                    {"outlier_z", test.outlier_z},
                    {"outlier_p_holm", outlier_p[i]},
                    {"p", test.zou_p},
                    {"p_holm", difference.p_holm},
                    {"significant", difference.is_significant()}});
  }
  return json;
}

}  // namespace

Json convert_to_json(const results::Validation& validation) {
  Json json = make_reserved_object(11);
  json["scores"] = validation.input.score_label;
  json["simulated"] = validation.input.simulated;
  json["pooled"] = validation.pooled;
  json["metrics"] = make_agreements_json(validation.metrics, true);
  json["differences"] = make_differences_json(validation.differences);
  json["krasula"] = validation.krasula ? make_krasula_json(*validation.krasula, validation.krasula_metrics) : Json();
  json["per_content"] = make_groups_json(validation.per_content);
  json["per_factor"] = make_groups_json(validation.per_factor);
  json["pan"] = nullptr;
  if (const auto& pan = validation.pan) {
    json["pan"] = {{"geometry_factor", pan->geometry_factor},
                   {"texture_factor", pan->texture_factor},
                   {"n", pan->errors.n},
                   {"lowest", pan->model.min_quality},
                   {"highest", pan->model.max_quality},
                   {"exponent", pan->model.exponent}};
    json["pan"].update(make_errors_json(pan->errors));
  }
  json["notes"] = validation.notes;
  return json;
}

}  // namespace meshjury::report
