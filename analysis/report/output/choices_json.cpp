#include "analysis/report/output/choices_json.h"

#include <algorithm>
#include <cmath>

#include "analysis/results/choices/scales.h"
#include "analysis/results/multiple_testing.h"
#include "analysis/results/rankings.h"
#include "analysis/results/thresholds.h"
#include "core/json.h"

namespace meshjury::report {
namespace {

Json make_scale_json(const results::Scale& scale) {
  Json differences = Json::array();
  for (const results::ScoreDifference& test : scale.differences) {
    differences.push_back({{"a", scale.stimuli[test.a].stimulus},
                           {"b", scale.stimuli[test.b].stimulus},
                           {"difference", test.difference},
                           {"p", test.p},
                           {"p_holm", test.p_holm}});
  }
  Json json{{"content", scale.content},
            {"part", scale.part},
            {"observers", scale.observer_count},
            {"ml_estimate_exists", scale.ml_estimate_exists},
            {"prior", scale.prior},
            {"interval", scale.interval},
            {"resamples_with_prior", scale.prior_resample_count}};
  json["differences"] = std::move(differences);
  return json;
}

Json make_scaled_stimulus_json(const results::Scale& scale, const results::ScaledStimulus& stimulus) {
  return {{"stimulus", stimulus.stimulus},
          {"content", scale.content},
          {"part", scale.part},
          {"is_reference", stimulus.is_reference},
          {"n", stimulus.n},
          {"score", stimulus.score},
          {"ci95_low", stimulus.ci95_low},
          {"ci95_high", stimulus.ci95_high},
          {"standard_error", stimulus.standard_error},
          {"from_reference", stimulus.from_reference},
          {"from_reference_low", stimulus.from_reference_low},
          {"from_reference_high", stimulus.from_reference_high}};
}

Json make_results_json(bool higher_is_better, const std::string& model, const std::string& formula,
                       const std::vector<std::string>& notes) {
  return {{"higher_is_better", higher_is_better},
          {"model", model},
          {"formula", formula},
          {"stimuli", Json::array()},
          {"observers", Json::array()},
          {"contents", Json::array()},
          {"notes", notes}};
}

Json make_side_bias_json(const results::SideBias& side) {
  return {
      {"trials", side.trial_count}, {"a_wins", side.a_wins}, {"expected_a_wins", side.expected_a_wins}, {"p", side.p}};
}

Json make_threshold_json(const results::Threshold& threshold) {
  Json levels = Json::array();
  for (const results::LevelResponseCounts& counts : threshold.level_counts) {
    levels.push_back({{"level", counts.level}, {"trials", counts.trial_count}, {"correct", counts.correct_count}});
  }
  const auto mask_unfitted_value = [&](double value) { return std::isnan(threshold.level) ? threshold.level : value; };
  return {{"content", threshold.content},
          {"trials", threshold.trial_count},
          {"threshold", threshold.level},
          {"ci95_low", threshold.ci95_low},
          {"ci95_high", threshold.ci95_high},
          {"slope", mask_unfitted_value(threshold.curve.slope)},
          {"lapse", mask_unfitted_value(threshold.curve.lapse)},
          {"remark", threshold.remark},
          {"levels", levels}};
}

}  // namespace

Json convert_to_json(const results::ChoiceResults& results) {
  Json json = make_results_json(true, results.model, results.formula, results.notes);
  const std::vector<double> agreement_p = results::adjust_agreement_p(results);
  for (const results::ChoiceScale& scale : results.scales) {
    for (const results::ScaledStimulus& stimulus : scale.stimuli)
      json["stimuli"].push_back(make_scaled_stimulus_json(scale, stimulus));
    Json content = make_scale_json(scale);
    content.update({{"comparisons", scale.comparison_count},
                    {"pairs_compared", scale.compared_pair_count},
                    {"unanimous_pairs", scale.unanimous_pair_count},
                    {"deviance", scale.deviance},
                    {"deviance_df", scale.deviance_df},
                    {"pwcmp_prior_objective", scale.pwcmp_objective},
                    {"kendall_agreement", nullptr},
                    {"kendall_consistency", Json::array()}});
    if (const auto& agreement = scale.agreement) {
      content["kendall_agreement"] = {{"observers", agreement->observer_count},
                                      {"u", agreement->u},
                                      {"chi2", agreement->chi2},
                                      {"df", agreement->df},
                                      {"p", agreement->p},
                                      {"p_holm", agreement_p[json["contents"].size()]}};
    }
    for (const auto& [observer, triads, zeta] : scale.consistency) {
      content["kendall_consistency"].push_back({{"observer", observer}, {"circular_triads", triads}, {"zeta", zeta}});
    }
    json["contents"].push_back(std::move(content));
  }
  for (const results::ChoiceObserver& result : results.observers) {
    json["observers"].push_back({{"observer", result.observer},
                                 {"rejected", false},
                                 {"log10_likelihood", result.log10_likelihood},
                                 {"outlier_score", result.outlier_score},
                                 {"flagged", result.flagged},
                                 {"side_bias", make_side_bias_json(result.side)}});
  }
  const std::vector<double> side_bias_p = results::adjust_side_bias_p(results);
  for (std::size_t i = 0; i < side_bias_p.size(); ++i) json["observers"][i]["side_bias"]["p_holm"] = side_bias_p[i];
  json["lapse_rate"] = results.lapse_rate;
  json["side_bias"] = make_side_bias_json(results.side);
  return json;
}

Json convert_to_json(const results::RankingResults& results) {
  Json json = make_results_json(true, "plackett-luce", results.formula, results.notes);
  for (const results::RankingScale& scale : results.scales) {
    for (std::size_t i = 0; i < scale.stimuli.size(); ++i) {
      json["stimuli"].push_back(make_scaled_stimulus_json(scale, scale.stimuli[i]));
      json["stimuli"].back().update({{"mean_rank", scale.mean_ranks[i]}, {"worth", scale.worths[i]}});
    }
    json["contents"].push_back(make_scale_json(scale));
    json["contents"].back().update(
        {{"rankings", scale.ranking_count},
         {"log_likelihood", scale.log_likelihood},
         {"kendall_w", scale.kendall_w},
         {"friedman", {{"chi2", scale.friedman_chi2}, {"df", scale.friedman_df}, {"p", scale.friedman_p}}}});
  }
  const std::vector<double> friedman_p = results::adjust_friedman_p(results);
  for (std::size_t i = 0; i < friedman_p.size(); ++i) json["contents"][i]["friedman"]["p_holm"] = friedman_p[i];
  for (const std::string& observer : results.observers)
    json["observers"].push_back({{"observer", observer}, {"rejected", false}});
  return json;
}

Json convert_to_json(const results::ThresholdResults& results) {
  Json json = make_results_json(false, "weibull", results.formula, results.notes);
  for (const results::Threshold& panel : results.contents) {
    json["contents"].push_back(make_threshold_json(panel));
    json["stimuli"].push_back({{"stimulus", panel.content},
                               {"content", panel.content},
                               {"n", panel.trial_count},
                               {"score", panel.level},
                               {"ci95_low", panel.ci95_low},
                               {"ci95_high", panel.ci95_high}});
  }
  std::vector<std::string_view> observers(results.per_observer.size());
  std::ranges::transform(results.per_observer, observers.begin(), &results::Threshold::observer);
  const std::vector<std::string> ids = results::sort_unique_ids(std::move(observers));
  for (const std::string& id : ids) json["observers"].push_back({{"observer", id}, {"rejected", false}});
  for (const results::Threshold& result : results.per_observer) {
    json["observers"][results::find_id_index(ids, result.observer)]["thresholds"].push_back(
        make_threshold_json(result));
  }
  return json;
}

}  // namespace meshjury::report
