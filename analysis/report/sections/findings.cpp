#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <optional>

#include "analysis/report/output/factor_headline.h"
#include "analysis/report/plots/text_format.h"
#include "analysis/report/sections/preferences.h"
#include "analysis/report/sections/scores.h"
#include "analysis/report/sections/section_builders.h"
#include "analysis/results/group_matching.h"
#include "analysis/results/groupings.h"
#include "core/text.h"

namespace meshjury::report {
namespace {

// The order of a grouping's groups, and the significance of the best group's lead.
struct GroupRanking {
  std::vector<std::size_t> order;             // indices of the non-excluded groups that have a score, best first
  std::size_t significantly_worse_count = 0;  // groups that are significantly worse than the best
  std::vector<std::string> tied;              // tested, and not significantly worse than the best

  GroupRanking(const results::Grouping& grouping, const std::vector<bool>& excluded, bool higher_is_better) {
    for (const std::size_t group : argsort_by_score(grouping.groups, higher_is_better)) {
      if (!excluded[group] && !std::isnan(grouping.groups[group].estimate.score)) order.push_back(group);
    }
    std::vector<double> p_holm(grouping.groups.size(), statistics::undefined);
    for (const results::Difference& pair : grouping.differences) {
      if (!order.empty() && (pair.a == order[0] || pair.b == order[0]))
        p_holm[pair.a + pair.b - order[0]] = pair.p_holm;
    }
    for (const std::size_t group : order) {
      if (p_holm[group] < 0.05) ++significantly_worse_count;
      if (p_holm[group] >= 0.05) tied.push_back(grouping.groups[group].name);
    }
  }

  [[nodiscard]] std::string describe_significance(std::string_view subject = "It") const {
    if (significantly_worse_count == 0 && tied.empty()) return subject == "It" ? "Its lead was not tested." : "";
    if (significantly_worse_count + 1 == order.size()) {
      return std::format("{} is significantly better than {}.", subject,
                         significantly_worse_count == 1   ? "the other"
                         : significantly_worse_count == 2 ? "both others"
                                                          : std::format("all {} others", significantly_worse_count));
    }
    const std::size_t tested_count = significantly_worse_count + tied.size();
    const char* qualifier = tested_count + 1 < order.size() ? " that it was tested against" : "";
    if (significantly_worse_count == 0)
      return std::format("{} is not significantly better than any other{}.", subject, qualifier);
    return std::format("{} is significantly better than {} of the {} others{}{}.", subject, significantly_worse_count,
                       tested_count, qualifier,
                       tied.empty() || tied.size() > 3 ? "" : ", but not than " + join_strings(tied, " or "));
  }
};

// Marks the groups that hold only references. They are excluded, since a winning reference says nothing about the
// conditions.
std::vector<bool> mark_reference_groups(const Analysis& analysis, const results::Grouping& grouping) {
  std::vector<bool> references;
  references.reserve(grouping.groups.size());
  for (const results::Group& group : grouping.groups) {
    references.push_back(
        std::ranges::all_of(group.members, [&](std::size_t i) { return analysis.stimuli[i].is_reference; }));
  }
  return references;
}

std::string describe_factor_order(const Analysis& analysis, const results::Grouping& factor) {
  if (factor.basis == results::Grouping::Basis::unmatched) return results::describe_grouping_basis(factor);
  std::vector<std::string> levels;
  for (const std::size_t level : argsort_by_score(factor.groups, analysis.score.higher_is_better)) {
    const results::Group& group = factor.groups[level];
    if (std::isnan(group.estimate.score)) continue;
    levels.push_back(
        std::format("{} ({})", group.name, format_fixed(group.estimate.score, choose_score_decimals(analysis))));
  }
  // Significance is reported for a categorical factor such as the codec. For numeric levels the order is expected.
  const GroupRanking ranking(factor, mark_reference_groups(analysis, factor), analysis.score.higher_is_better);
  const bool reports_significance = ranking.order.size() > 1 && !parse_number(factor.groups[ranking.order[0]].name);
  return std::format("By {}, best first: {}. {}", factor.name, join_truncated(levels, 6),
                     reports_significance ? ranking.describe_significance(factor.groups[ranking.order[0]].name) : "");
}

// Adds the condition with the best plain mean to the headline, as a description and not as a claim.
Finding make_factorial_finding(const Analysis& analysis) {
  Finding finding = make_factor_finding(analysis);
  const results::Grouping* conditions = find_grouping(analysis, results::Grouping::By::condition);
  if (conditions == nullptr || conditions->basis == results::Grouping::Basis::unmatched) return finding;
  const GroupRanking ranking(*conditions, mark_reference_groups(analysis, *conditions),
                             analysis.score.higher_is_better);
  if (ranking.order.size() < 2) return finding;
  const results::Group& best = conditions->groups[ranking.order[0]];
  if (best.estimate.score == conditions->groups[ranking.order[1]].estimate.score) return finding;
  finding.details.push_back(std::format(
      "The best plain mean{}, which is not a tested claim, is that of {}: {} {}.",
      conditions->basis == results::Grouping::Basis::balanced ? "" : " on the contents that all conditions share",
      best.name, analysis.score.name, format_estimate(best.estimate, choose_score_decimals(analysis))));
  return finding;
}

Finding make_pooled_winner_finding(const Analysis& analysis) {
  if (analysis.factor_effects) return make_factorial_finding(analysis);
  results::Grouping stimuli{.by = results::Grouping::By::stimulus};
  const results::Grouping* grouping = find_main_grouping(analysis);
  if (grouping != nullptr && grouping->basis == results::Grouping::Basis::unmatched)
    return {"Best condition", "No winner can be named", {results::describe_grouping_basis(*grouping)}};
  if (grouping != nullptr && grouping->basis == results::Grouping::Basis::balanced &&
      !find_ungrouped_stimuli(analysis, *grouping).empty()) {
    grouping = find_grouping(analysis, results::Grouping::By::stimulus);  // the best may be in no condition
  }
  if (grouping == nullptr) {
    for (const std::string& format_group_name : results::make_unique_stimulus_names(analysis.stimuli)) {
      const std::size_t i = stimuli.groups.size();
      stimuli.groups.push_back({format_group_name, {}, {i}, analysis.stimuli[i].estimate});
    }
    grouping = &stimuli;
  }
  const std::vector<bool> references = mark_reference_groups(analysis, *grouping);
  const GroupRanking ranking(*grouping, references, analysis.score.higher_is_better);
  Finding finding{grouping->by == results::Grouping::By::stimulus ? "Best stimulus" : "Best condition"};
  if (ranking.order.size() < 2) {
    finding.answer = "There are not two scores to compare";
    return finding;
  }
  const results::Group& best = grouping->groups[ranking.order.front()];
  const results::Group& worst = grouping->groups[ranking.order.back()];
  const int decimals = choose_score_decimals(analysis);
  if (best.estimate.score == worst.estimate.score) {
    finding.answer =
        std::format("All have the same {}, {}", analysis.score.name, format_fixed(best.estimate.score, decimals));
    return finding;
  }
  const auto format_group_name = [&](const results::Group& group) {
    return grouping->by == results::Grouping::By::factor && parse_number(group.name) ? grouping->name + ' ' + group.name
                                                                                     : group.name;
  };
  const bool has_references = std::ranges::any_of(analysis.stimuli, &results::StimulusResult::is_reference);
  finding.answer =
      std::format("{}: {} {}", format_group_name(best), analysis.score.name, format_estimate(best.estimate, decimals));
  if (ranking.significantly_worse_count == 0 && !ranking.tied.empty())
    finding.answer = "No clear winner. Ahead is " + finding.answer;
  finding.details.push_back(std::format("{} The worst is {}, at {}. {} is better.{}", ranking.describe_significance(),
                                        format_group_name(worst), format_estimate(worst.estimate, decimals),
                                        analysis.score.higher_is_better ? "Higher" : "Lower",
                                        has_references ? " References are not counted as contenders." : ""));
  if (grouping->basis == results::Grouping::Basis::shared_subset)
    finding.details.push_back(results::describe_grouping_basis(*grouping));
  for (const results::Grouping& factor : analysis.groupings) {
    if (factor.by == results::Grouping::By::factor && factor.groups.size() > 1 && &factor != grouping &&
        finding.details.size() < 6) {
      finding.details.push_back(describe_factor_order(analysis, factor));
    }
  }
  return finding;
}

Finding make_per_scale_winner_finding(const Analysis& analysis, const std::vector<const results::Scale*>& scales) {
  constexpr std::size_t max_listed = 6;
  Finding finding{"Most preferred"};
  std::map<std::string, std::size_t> wins;
  std::size_t ranked_scale_count = 0;
  bool has_references = false;
  for (const results::Scale* scale : scales) {
    std::vector<bool> excluded;
    for (const results::ScaledStimulus& stimulus : scale->stimuli) {
      excluded.push_back(stimulus.is_reference && scale->stimuli.size() > 2);
      has_references = has_references || excluded.back();
    }
    const results::Grouping grouping = convert_to_grouping(*scale);
    const GroupRanking ranking(grouping, excluded, true);
    if (ranking.order.size() < 2) continue;
    const results::Group& best = grouping.groups[ranking.order[0]];
    const bool is_tied = best.estimate.score - grouping.groups[ranking.order[1]].estimate.score < 1e-6;
    if (!is_tied) ++wins[best.name];
    if (++ranked_scale_count > max_listed) continue;
    finding.details.push_back(std::format("{}{}{}{}, {} {}. {}", scale->format_name(),
                                          scale->format_name().empty() ? "" : ": ", best.name,
                                          is_tied ? " (sharing first place)" : "", analysis.score.name,
                                          format_estimate(best.estimate, 2), ranking.describe_significance()));
  }
  std::size_t max_wins = 0;
  for (const auto& [name, count] : wins) max_wins = std::max(max_wins, count);
  std::vector<std::string> leaders;
  for (const auto& [name, count] : wins) {
    if (count == max_wins) leaders.push_back(name);
  }
  finding.answer = leaders.size() != 1 ? "No one version comes first most often"
                   : ranked_scale_count == 1
                       ? leaders[0] + " comes first"
                       : std::format("{} comes first in {} of {} contents", leaders[0], max_wins, ranked_scale_count);
  if (ranked_scale_count > max_listed)
    finding.details.push_back(std::format("The table of scores has all {} contents.", ranked_scale_count));
  if (has_references) finding.details.emplace_back("References are not counted as contenders.");
  return finding;
}

}  // namespace

Finding make_winner_finding(const Analysis& analysis) {
  if (const std::optional<Finding> finding = make_preference_finding(analysis)) return *finding;
  if (analysis.has_details<results::ThresholdResults>())
    return make_threshold_finding(analysis.get_details<results::ThresholdResults>());
  const std::vector<const results::Scale*> scales = analysis.get_scales();
  return scales.empty() ? make_pooled_winner_finding(analysis) : make_per_scale_winner_finding(analysis, scales);
}

Finding make_observer_finding(const Analysis& analysis) {
  constexpr std::size_t max_listed = 5;
  Finding finding{"Observers"};
  std::size_t rejected_count = 0;
  for (const results::ObserverResult& observer : analysis.observers) {
    if (observer.rejected && ++rejected_count <= max_listed) {
      finding.details.push_back(observer.observer + ": " + observer.reason +
                                (observer.reason.ends_with('.') ? "" : "."));
    }
  }
  if (rejected_count > max_listed)
    finding.details.push_back(std::format("The table of observers has the other {}.", rejected_count - max_listed));
  const std::string panel = format_count(analysis.observers.size(), "observer");
  const std::string screening = analysis.screening == "bt500"  ? "screening modelled on BT.500"
                                : analysis.screening == "auto" ? "automatic screening"
                                : analysis.screening == "p913" ? "screening modelled on P.913"
                                                               : analysis.screening + " screening";
  finding.answer = rejected_count > 0        ? std::format("{} of {} rejected by {}", rejected_count, panel, screening)
                   : !was_screened(analysis) ? panel + ", not screened"
                                             : std::format("{}, none rejected by {}", panel, screening);
  return finding;
}

}  // namespace meshjury::report
