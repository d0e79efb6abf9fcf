#include "src/workflows/simulating/design_comparison.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <vector>

#include <oneapi/tbb/parallel_for.h>

#include "analysis/results/choices.h"
#include "analysis/statistics/basic/descriptive.h"
#include "core/context.h"
#include "core/error.h"
#include "core/hash.h"
#include "core/json.h"
#include "core/shortest_number.h"
#include "core/text.h"
#include "experiment/planning/linked_groups.h"
#include "experiment/planning/plan.h"
#include "experiment/simulation/model_observer.h"
#include "src/workflows/simulating/truth_sources.h"

namespace meshjury::simulating {
namespace {

using experiment::Protocol;
using experiment::Sampling;
using CentredTruth = std::map<std::string, double>;

constexpr int resamples_per_run = 100;

struct Design {
  std::string name;
  Protocol protocol;
};

double count_pairs(const Protocol& protocol) {
  std::size_t pair_count = 0;
  for (const experiment::Content& content : protocol.contents) {
    if (!content.is_training) pair_count += protocol.method->make_units(protocol, content).size();
  }
  return static_cast<double>(pair_count);
}

std::vector<Design> enumerate_designs(const Protocol& protocol, const ComparisonOptions& options,
                                      const Context& context) {
  const double pair_count = count_pairs(protocol);
  std::vector<double> lengths = options.trial_counts;
  if (lengths.empty() && protocol.sampling.type != Sampling::Type::all)
    lengths = {static_cast<double>(protocol.sampling.trials_per_observer)};
  if (lengths.empty()) lengths = {std::ceil(pair_count / 2), std::ceil(pair_count / 4)};
  std::vector<Design> designs;
  const auto add_design = [&](const std::string& name, Sampling::Type type, double trial_count) {
    if (!options.designs.empty() && !std::ranges::contains(options.designs, name)) return;
    designs.push_back({name, protocol});
    Protocol& design_protocol = designs.back().protocol;
    design_protocol.sampling.type = type;
    design_protocol.sampling.trials_per_observer = static_cast<int>(trial_count);
    if (type == Sampling::Type::adaptive) design_protocol.session.repeat_checks = 0;
    try {
      experiment::plan_trials(design_protocol, "anyone", 0);
    } catch (const InputError& error) {
      context.report_warning(std::format(
          "The design '{}'{} is left out: {}", name,
          trial_count > 0 ? std::format(" with {} trials", format_shortest(trial_count)) : "", error.what()));
      designs.pop_back();
    }
  };
  add_design("all", Sampling::Type::all, 0);
  for (const double trial_count : lengths) {
    if (trial_count != std::round(trial_count))
      throw InputError("{}: {} is not an integer", context.get_setting_name(ComparisonOptions::trial_counts_setting),
                       format_shortest(trial_count));
    add_design("subset", Sampling::Type::subset, trial_count);
    add_design("adaptive", Sampling::Type::adaptive, trial_count);
  }
  if (designs.empty()) throw InputError("none of the designs is possible for this study");
  return designs;
}

struct SimulatedStudy {
  std::vector<results::Choice> choices;
  double seconds = 0;
};

// Running a Session would give the same result, but its screens and database cost far more than the trials.
SimulatedStudy simulate_study(const Protocol& protocol, const experiment::GroundTruth& truth,
                              const experiment::PanelOptions& panel) {
  SimulatedStudy study;
  Random random(panel.seed);
  std::vector<std::vector<experiment::PastTrial>> past_trials(protocol.contents.size());
  for (std::size_t slot = 0; slot < panel.observer_count; ++slot) {
    const std::string id = std::format("{}-{}", panel.seed, slot);
    experiment::ModelObserver observer(protocol, truth, panel, slot + panel.careless_count >= panel.observer_count,
                                       random.draw_uint64());
    for (auto& content_trials : past_trials) {
      for (experiment::PastTrial& earlier : content_trials) earlier.by_this_observer = false;
    }
    for (experiment::PlannedTrial& trial : experiment::plan_trials(protocol, id, slot)) {
      study.seconds += trial.expected_s;
      if (trial.role != experiment::Role::scored) continue;
      const experiment::Content& content = protocol.contents[trial.content];
      if (trial.stimuli.empty()) {
        trial.stimuli = experiment::make_trial_slots(
            protocol, content,
            protocol.method->choose_next_unit(protocol, content, past_trials[trial.content], trial.swap, random));
      }
      const std::size_t left = trial.stimuli.size() - 2;
      const bool right_wins = observer.prefers_second(trial.stimuli[left], trial.stimuli.back());
      study.choices.push_back({id, content.id, protocol.stimuli[trial.stimuli[left]].id,
                               protocol.stimuli[trial.stimuli.back()].id, right_wins ? 0.0 : 1.0});
      past_trials[trial.content].push_back({std::move(trial), left + (right_wins ? 1 : 0), true});
    }
  }
  return study;
}

CentredTruth compute_centred_truth(const Protocol& protocol, const experiment::GroundTruth& truth) {
  CentredTruth centred;
  for (const experiment::Content& content : protocol.contents) {
    if (content.is_training) continue;
    for (const std::vector<std::size_t>& stimuli : experiment::find_linked_groups(protocol, content)) {
      const std::vector<double> scores = stimuli |
                                         std::views::transform([&](std::size_t i) { return truth.scores[i].back(); }) |
                                         std::ranges::to<std::vector>();
      const double centre = statistics::compute_mean(scores);
      for (std::size_t i = 0; i < stimuli.size(); ++i) centred[protocol.stimuli[stimuli[i]].id] = scores[i] - centre;
    }
  }
  return centred;
}

/// A stimulus that was never shown counts as estimated at 0.
double compute_rmse(const results::ChoiceResults& results, CentredTruth residuals) {
  for (const results::Scale& scale : results.scales) {
    for (const results::ScaledStimulus& stimulus : scale.stimuli) residuals[stimulus.stimulus] -= stimulus.score;
  }
  double sum_of_squares = 0;
  for (const auto& [stimulus, residual] : residuals) sum_of_squares += residual * residual;
  return std::sqrt(sum_of_squares / static_cast<double>(residuals.size()));
}

DesignResult evaluate_study(const SimulatedStudy& study, const CentredTruth& truth, double observer_count) {
  const results::ChoiceResults default_results = results::analyze_choices(
      study.choices, Context(), {.bootstrap_sample_count = resamples_per_run, .score_outliers = false});
  const results::ChoiceResults with_prior = results::analyze_choices(
      study.choices, Context(), {.prior = "normal", .bootstrap_sample_count = 0, .score_outliers = false});
  std::vector<double> half_widths;
  std::vector<double> covered;
  for (const results::Scale& scale : default_results.scales) {
    for (const results::ScaledStimulus& entry : scale.stimuli) {
      if (std::isnan(entry.ci95_low)) continue;
      half_widths.push_back((entry.ci95_high - entry.ci95_low) / 2);
      covered.push_back(entry.ci95_low <= truth.at(entry.stimulus) && truth.at(entry.stimulus) <= entry.ci95_high ? 1
                                                                                                                  : 0);
    }
  }
  return {.trials_per_observer = static_cast<double>(study.choices.size()) / observer_count,
          .minutes_per_observer = study.seconds / 60 / observer_count,
          .rmse = compute_rmse(default_results, truth),
          .rmse_normal_prior = compute_rmse(with_prior, truth),
          .half_width = statistics::compute_mean(half_widths),
          .coverage = statistics::compute_mean(covered)};
}

DesignResult average_results(const std::string& design, const std::vector<DesignResult>& runs) {
  const auto average_field = [&](double DesignResult::* field) {
    return statistics::compute_mean(runs | std::views::transform(field) | std::ranges::to<std::vector>());
  };
  return {design,
          average_field(&DesignResult::trials_per_observer),
          average_field(&DesignResult::minutes_per_observer),
          average_field(&DesignResult::rmse),
          statistics::compute_sd(runs | std::views::transform(&DesignResult::rmse) | std::ranges::to<std::vector>()) /
              std::sqrt(runs.size()),
          average_field(&DesignResult::rmse_normal_prior),
          average_field(&DesignResult::half_width),
          average_field(&DesignResult::coverage)};
}

}  // namespace

void require_comparable_designs(const Protocol& protocol, const Context& context) {
  if (protocol.method->view == "comparisons") return;
  throw InputError(
      "{} is for forced-choice, and this study's method is {}. To plan it, simulate a panel without "
      "that option; 'meshjury status' on the simulated database then gives the precision and the observers needed.",
      context.get_setting_name(compare_designs_setting), protocol.method->name);
}

DesignComparison compare_designs(const Protocol& protocol, const experiment::GroundTruth& truth,
                                 const experiment::PanelOptions& panel, const ComparisonOptions& options,
                                 const Context& context) {
  require_comparable_designs(protocol, context);
  const std::vector<Design> designs = enumerate_designs(protocol, options, context);
  DesignComparison comparison{panel.observer_count, static_cast<std::size_t>(options.run_count.value_or(20))};
  comparison.truth =
      options.spread_jod    ? std::format("drawn from a range of {} JOD", format_shortest(*options.spread_jod))
      : truth.from_geometry ? std::format("guessed from geometric error, within 6 JOD; {} or {} sets them",
                                          context.get_setting_name(truth_setting),
                                          context.get_setting_name(ComparisonOptions::spread_setting))
                            : "as given";
  ProgressTask progress(context, "Simulating studies", comparison.run_count * designs.size());
  for (const Design& design : designs) {
    std::vector<DesignResult> run_results(comparison.run_count);
    tbb::parallel_for(std::size_t{0}, comparison.run_count, [&](std::size_t run) {
      Random random(derive_seed(panel.seed, std::format("run {}", run)));
      experiment::GroundTruth run_truth = truth;
      if (options.spread_jod) {
        run_truth.scores.resize(protocol.stimuli.size());
        for (std::vector<double>& steps : run_truth.scores) steps = {random.draw_uniform(0, *options.spread_jod)};
      }
      experiment::PanelOptions run_panel = panel;
      run_panel.seed = random.draw_uint64();
      run_results[run] =
          evaluate_study(simulate_study(design.protocol, run_truth, run_panel),
                         compute_centred_truth(protocol, run_truth), static_cast<double>(panel.observer_count));
      progress.complete_step();
    });
    comparison.designs.push_back(average_results(design.name, run_results));
  }
  return comparison;
}

Json convert_comparison_to_json(const DesignComparison& comparison) {
  Json designs = Json::array();
  for (const DesignResult& entry : comparison.designs) {
    designs.push_back({{"design", entry.design},
                       {"trials_per_observer", std::lround(entry.trials_per_observer)},
                       {"minutes_per_observer", entry.minutes_per_observer},
                       {"rmse", entry.rmse},
                       {"rmse_standard_error", entry.rmse_standard_error},
                       {"rmse_normal_prior", entry.rmse_normal_prior},
                       {"half_width", entry.half_width},
                       {"coverage", entry.coverage}});
  }
  return {{"simulated", true},
          {"observers", comparison.observer_count},
          {"runs", comparison.run_count},
          {"truth", comparison.truth},
          {"designs", designs}};
}

std::string format_comparison(const DesignComparison& comparison, const Context& context) {
  TextTable table{{"sampling", "trials each", "minutes each", "RMSE", "+/-",
                   std::format("with {} normal", context.get_setting_name({"prior"})), "95% half-width", "coverage %"}};
  for (const DesignResult& entry : comparison.designs) {
    table.rows.push_back({entry.design, entry.trials_per_observer, std::ceil(entry.minutes_per_observer), entry.rmse,
                          std::round(1000 * entry.rmse_standard_error) / 1000, entry.rmse_normal_prior,
                          entry.half_width, std::round(100 * entry.coverage)});
  }
  return std::format(
      "SIMULATED: means over {} with {}.\nThe true scores are {}.\n\n{}\nRMSE is how far the scores lie from the "
      "truth, in JOD; +/- is its "
      "standard error.\n",
      format_count(comparison.run_count, "study", "studies"), format_count(comparison.observer_count, "model observer"),
      comparison.truth, format_aligned_text(table));
}

}  // namespace meshjury::simulating
