#include "analysis/report/output/factor_headline.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "analysis/report/output/factor_sentences.h"
#include "analysis/report/plots/text_format.h"
#include "core/text.h"

namespace meshjury::report {
namespace {

namespace inference = statistics::factorial;

bool has_numeric_levels(const results::Analysis& analysis, std::size_t factor) {
  return std::ranges::all_of(analysis.factor_effects->design.factors[factor].levels, [&](std::uint32_t level) {
    return parse_number(results::get_level_name(analysis, factor, level)).has_value();
  });
}

// Returns the better level and the worse level.
std::pair<std::uint32_t, std::uint32_t> order_by_quality(const results::Analysis& analysis,
                                                         const inference::SignificantDifference& pair) {
  return analysis.score.higher_is_better ? std::pair(pair.higher_level, pair.lower_level)
                                         : std::pair(pair.lower_level, pair.higher_level);
}

std::string describe_incomparable_factor(const results::Analysis& analysis, std::size_t factor) {
  const inference::FactorFacts& facts = analysis.factor_effects->design.factors[factor];
  if (facts.levels.size() > inference::max_contrast_level_count)
    return std::format("it has more than {} levels", inference::max_contrast_level_count);
  const bool has_matched_pair =
      std::ranges::any_of(analysis.factor_effects->model->contrasts, [&](const inference::Contrast& contrast) {
        return contrast.factor == factor && contrast.basis != inference::AverageBasis::nested_cells;
      });
  if (has_matched_pair) return "too few observers or contents have each level";
  return "the levels differ in their other settings";
}

std::string describe_general_difference(const results::Analysis& analysis, const inference::FactorVerdict& verdict) {
  const results::FactorEffects& effects = *analysis.factor_effects;
  const auto get_name = [&](std::uint32_t level) { return results::get_level_name(analysis, verdict.factor, level); };
  const std::size_t level_count = effects.design.factors[verdict.factor].levels.size();
  const bool interacts = std::ranges::any_of(effects.headline.interactions, [&](const inference::Term& term) {
    return std::ranges::contains(term, verdict.factor);
  });
  const char* qualifier = interacts ? " on average" : "";
  const auto best = analysis.score.higher_is_better ? verdict.highest_level : verdict.lowest_level;
  const auto worst = analysis.score.higher_is_better ? verdict.lowest_level : verdict.highest_level;
  if (level_count > 2 && best) return std::format("{} is better than every other level{}", get_name(*best), qualifier);
  if (level_count > 2 && worst)
    return std::format("no single best level, but {} is worse than every other{}", get_name(*worst), qualifier);
  const auto [better, worse] = order_by_quality(analysis, verdict.differences.front());
  std::string pair = std::format("{} is better than {}{}", get_name(better), get_name(worse), qualifier);
  if (level_count == 2) return pair;
  if (verdict.differences.size() == 1) return "no single best level, but " + pair;
  return std::format("no single best level, but {} pairs of levels differ, and most clearly {}",
                     verdict.differences.size(), pair);
}

std::string describe_factor_verdict(const results::Analysis& analysis, const inference::FactorVerdict& verdict) {
  const std::vector<std::uint32_t>& levels = analysis.factor_effects->design.factors[verdict.factor].levels;
  const std::string& name = analysis.factors[verdict.factor];
  switch (verdict.verdict) {
    case inference::Verdict::difference:
      return std::format("For {}, {}.", name, describe_general_difference(analysis, verdict));
    case inference::Verdict::not_general:
      return std::format("For {}, no general winner: a difference is shown only for the contents tested.", name);
    case inference::Verdict::no_difference:
      if (levels.size() != 2) return std::format("For {}, no significant difference between levels.", name);
      return std::format("For {}, no significant difference between {} and {}.", name,
                         results::get_level_name(analysis, verdict.factor, levels[0]),
                         results::get_level_name(analysis, verdict.factor, levels[1]));
    case inference::Verdict::not_comparable:
      return std::format("For {}, no comparison is possible: {}.", name,
                         describe_incomparable_factor(analysis, verdict.factor));
  }
  std::unreachable();
}

// Returns the size of the factor's most significant difference or, if it has none, of its largest. The factor
// must be comparable.
std::string describe_leading_contrast(const results::Analysis& analysis, const inference::FactorVerdict& verdict) {
  const auto& pairs = verdict.differences.empty() ? verdict.content_specific_differences : verdict.differences;
  const std::vector<inference::Contrast>& contrasts = analysis.factor_effects->model->contrasts;
  const inference::Contrast& contrast =
      !pairs.empty()
          ? contrasts[pairs.front().contrast_index]
          : *std::ranges::max_element(contrasts, {}, [&](const inference::Contrast& other) {
              return std::pair(other.factor == verdict.factor && other.basis != inference::AverageBasis::nested_cells,
                               std::abs(other.difference.value));
            });
  const inference::LinearEstimate& difference = contrast.difference;
  const inference::ClusterTest& by_content = contrast.cluster_tests.by_content;
  const bool is_reversed = difference.value < 0;
  const double low = is_reversed ? -difference.ci95_high : difference.ci95_low;
  const double high = is_reversed ? -difference.ci95_low : difference.ci95_high;
  const int decimals = std::min(choose_decimal_count(std::fmax(high, std::abs(difference.value))), 2);
  std::string text =
      std::format("The score is {2} higher for {0} {1} than for {0} {3}", analysis.factors[verdict.factor],
                  results::get_level_name(analysis, verdict.factor, is_reversed ? contrast.b : contrast.a),
                  format_fixed(std::abs(difference.value), decimals),
                  results::get_level_name(analysis, verdict.factor, is_reversed ? contrast.a : contrast.b));
  if (std::isfinite(low + high))
    text += std::format(" (model's 95% CI {} to {})", format_fixed(low, decimals), format_fixed(high, decimals));
  if (verdict.verdict == inference::Verdict::difference)
    return std::format("{}; adjusted {}.", text, format_p_statement(pairs.front().p));
  if (verdict.verdict == inference::Verdict::not_general) {
    return std::format(
        "{}. That holds for these contents, but {} too few or too varied to show it for others.", text,
        by_content.paired_count > 1 ? std::format("the {} with both levels are", by_content.paired_count) : "they are");
  }
  return text + (low > 0 ? ", which is not significant under the headline's stricter, corrected tests."
                         : ". This shows neither a difference nor equality.");
}

std::string describe_generalization(const inference::Headline& headline) {
  if (headline.generalizes_to_observers) {
    return headline.generalizes_to_contents
               ? "Only differences that generalise to other observers and contents are claimed."
               : "Claims generalise to other observers, but not to other contents.";
  }
  return headline.generalizes_to_contents ? "Claims generalise to other contents, but not to other observers."
                                          : "The results generalise to no other observer or content.";
}

}  // namespace

Finding make_factor_finding(const results::Analysis& analysis) {
  const results::FactorEffects& effects = *analysis.factor_effects;
  Finding finding{.question = "Factors", .details = describe_content_imbalance(analysis)};
  if (!effects.model) {
    finding.answer = std::format("No winner can be named, because {}.", describe_model_failure(effects.model.error()));
    return finding;
  }
  // The effect of a numeric factor, such as a bit depth, is expected, so the answer is about the others if possible.
  const auto is_categorical = [&](const inference::FactorVerdict& verdict) {
    return !has_numeric_levels(analysis, verdict.factor);
  };
  const bool has_categorical_result =
      std::ranges::any_of(effects.headline.factors, [&](const inference::FactorVerdict& verdict) {
        return is_categorical(verdict) && verdict.verdict != inference::Verdict::not_comparable;
      });
  std::vector<std::string> answers;
  for (const inference::FactorVerdict& verdict : effects.headline.factors) {
    std::vector<std::string> sentences;
    (!has_categorical_result || is_categorical(verdict) ? answers : sentences)
        .push_back(describe_factor_verdict(analysis, verdict));
    if (verdict.verdict != inference::Verdict::not_comparable)
      sentences.push_back(describe_leading_contrast(analysis, verdict));
    if (!sentences.empty()) finding.details.push_back(join_strings(sentences, " "));
  }
  if (!effects.headline.interactions.empty()) {
    const std::vector<std::string> names =
        effects.headline.interactions |
        std::views::transform([&](const inference::Term& term) { return format_term_name(analysis, term); }) |
        std::ranges::to<std::vector>();
    answers.push_back(std::format("The {} {} {} significant.", names.size() == 1 ? "interaction" : "interactions",
                                  join_truncated(names, 4), names.size() == 1 ? "is" : "are"));
    finding.details.emplace_back(
        "In an interaction the effect of one factor depends on the level of another, so an average can hide opposite "
        "differences. Interactions are tested by the mixed model alone.");
  }
  answers.push_back(describe_generalization(effects.headline));
  finding.answer = join_strings(answers, " ");
  return finding;
}

}  // namespace meshjury::report
