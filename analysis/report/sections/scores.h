#pragma once

// Ordering, formatting and drawing of scores, common to all sections of the page.

#include <span>
#include <string>
#include <vector>

#include "analysis/report/page/page.h"
#include "analysis/report/plots/axis.h"
#include "analysis/results/analysis.h"
#include "analysis/results/order.h"

namespace meshjury::report {

using results::Analysis;
using results::argsort_by_score;
using statistics::Estimate;

/// The maximum number of panels in a figure. A larger study shows its first contents there, and all in the tables.
inline constexpr std::size_t max_panels = 12;

/// Returns text such as " The first 12 of 150 contents are shown.", or an empty string if all are shown.
std::string format_truncation_note(std::size_t shown_count, std::size_t total_count,
                                   std::string_view item_name = "contents");

/// A content, or a part of it whose scores cannot be compared with the rest.
struct RankedContent {
  std::string name;
  std::vector<std::size_t> stimuli;  ///< best first
};
std::vector<RankedContent> rank_content_stimuli(const Analysis& analysis);

/// Returns at most `max_count` evenly spaced `items`, including the first and the last.
std::vector<std::size_t> subsample_evenly(const std::vector<std::size_t>& items, std::size_t max_count);

/// Returns the id without its content prefix ("draco_10" for "cat_draco_10"), or "reference".
std::string format_short_name(const std::string& stimulus, const std::string& content, bool is_reference);
std::string format_short_name(const results::StimulusResult& stimulus);

/// Returns text such as "draco, bits 10": the text levels, then the numeric levels with their factor names. Empty
/// levels are skipped.
std::string format_condition_name(std::span<const std::string> factors, std::span<const std::string> levels);

/// Returns the number of decimals used for all scores of `analysis`.
int choose_score_decimals(const Analysis& analysis);
/// Returns text such as "4.21 (95% CI 3.98 to 4.44)".
std::string format_estimate(const Estimate& estimate, int decimals);
/// Returns an axis labelled like "MOS (higher is better)". It spans the full scale if the scores cover more than half
/// of it.
Axis make_score_axis(const Analysis& analysis);
/// Returns the axis for means across contents, which names their origin if the contents have no common one.
Axis make_pooled_axis(const Analysis& analysis);
/// Returns " from the reference", " from each content's mean", or an empty string if all scores have a common origin.
std::string describe_pooled_origin(const Analysis& analysis);
/// Returns the score's name, formula, range and direction as a sentence.
std::string format_score_definition(const results::ScoreDescription& score);

void add_estimate_columns(Table& table, const std::string& score_name);
void add_estimate_cells(std::vector<Cell>& row, const Estimate& estimate);
inline Cell make_count_cell(std::size_t count) { return static_cast<double>(count); }

/// Returns the first grouping of kind `by` that has two or more groups, or null.
const results::Grouping* find_grouping(const Analysis& analysis, results::Grouping::By by);
/// Returns the grouping that the study compares: its conditions, else its first factor, else its stimuli. May return
/// null.
const results::Grouping* find_main_grouping(const Analysis& analysis);
/// Returns the non-reference stimuli that are in no group of `grouping` because they lack the factors.
std::vector<std::string> find_ungrouped_stimuli(const Analysis& analysis, const results::Grouping& grouping);
inline bool was_screened(const Analysis& analysis) {
  return analysis.screening != "none" && analysis.observers.size() > 1;
}
/// Converts a scale of choices or rankings to a grouping with one group per stimulus.
results::Grouping convert_to_grouping(const results::Scale& scale);

/// Draws one matrix for each grouping that was tested and has at most 48 groups.
Drawing draw_significance(std::span<const results::Grouping> groupings, bool higher_is_better, bool titled);

}  // namespace meshjury::report
