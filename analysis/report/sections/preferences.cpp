#include "analysis/report/sections/preferences.h"

#include <algorithm>
#include <cstddef>
#include <format>
#include <utility>
#include <vector>

#include "analysis/report/output/preference_output.h"
#include "analysis/report/plots/interval_plot.h"
#include "analysis/report/sections/scores.h"

namespace meshjury::report {

std::optional<Finding> make_preference_finding(const results::Analysis& analysis) {
  std::optional<PreferenceSummary> summary = summarize_preferences(analysis);
  if (!summary) return std::nullopt;
  return Finding{std::format("Preferred {}", summary->factor), std::move(summary->headline),
                 std::move(summary->details)};
}

Section make_preference_section(const results::Analysis& analysis) {
  constexpr std::size_t max_plotted_count = 45;
  if (analysis.preferences.empty()) return {};
  Section section{"Preferences"};
  section.append_text(
      "A preference is the fraction of pairs that one level of a factor won against another, among the pairs that "
      "agree in all other factors. A tie counts half, and references are omitted. Intervals and tests allow for the "
      "variation among observers and among contents, where there are several.");
  Table table{"level-preferences",
              "Preferences of level A to level B. Holm's correction covers all rows. A result is confounded if no "
              "pair agrees in all other factors, and then counts all pairs of the two levels.",
              {"Factor",
               "A",
               "B",
               "Pairs",
               "Observers",
               "Contents",
               "A won (%)",
               "95% low",
               "95% high",
               {"p", NumberFormat::p_value},
               {"p (Holm)", NumberFormat::p_value},
               "Result"}};
  std::vector<IntervalPanel> panels;
  std::size_t matched_count = 0;
  for (const results::LevelPreference& entry : analysis.preferences) {
    const results::LevelPreference preference = orient_preference(entry);
    const statistics::Preference& estimate = preference.estimate;
    const statistics::Estimate percent{.score = 100 * estimate.a_preferred,
                                       .ci95_low = 100 * estimate.test.ci95_low,
                                       .ci95_high = 100 * estimate.test.ci95_high};
    if (preference.verdict == results::LevelPreference::Verdict::significant) table.bold.emplace(table.rows.size(), 10);
    table.rows.push_back({preference.factor, preference.a, preference.b, make_count_cell(estimate.pair_count),
                          make_count_cell(estimate.observer_count), make_count_cell(estimate.content_count),
                          percent.score, percent.ci95_low, percent.ci95_high, estimate.test.p, preference.p_holm,
                          format_preference_verdict(preference)});
    if (!estimate.is_matched || ++matched_count > max_plotted_count) continue;
    if (panels.empty() || panels.back().title != preference.factor) panels.push_back({preference.factor});
    panels.back().rows.push_back({std::format("{} over {}", preference.a, preference.b), percent});
  }
  if (!panels.empty()) {
    section.add_block(Figure{
        "level-preferences",
        "How often the first level was preferred to the second, with 95% confidence intervals that are not corrected "
        "for multiple comparisons. The dashed line marks no preference." +
            format_truncation_note(std::min(matched_count, max_plotted_count), matched_count, "pairs of levels"),
        draw_intervals(panels, {.label = "Pairs won by the first level (%)", .included_values = {0, 100}}, {50})});
  }
  section.add_block(std::move(table));
  return section;
}

}  // namespace meshjury::report
