#pragma once

// Builders for the findings and sections of the results page. Each returns an empty result where it does not apply.

#include "analysis/report/sections/results_page.h"

namespace meshjury::report {

Finding make_winner_finding(const results::Analysis& analysis);
Finding make_observer_finding(const results::Analysis& analysis);
Finding make_metric_finding(const StudyContext& context);
Finding make_threshold_finding(const results::ThresholdResults& results);

Section make_condition_section(const results::Analysis& analysis);
void add_level_curves(Section& section, const results::Analysis& analysis);
Section make_stimulus_section(const results::Analysis& analysis, const ImageProvider& images);
Section make_rater_section(const results::Analysis& analysis, bool has_observer_ids);
std::string format_screening_sentence(const results::Analysis& analysis);
Table make_rejection_table(const results::Analysis& analysis);
/// Adds the scores with and without the rejected observers. `before` is parallel to Analysis::stimuli.
void add_screening_blocks(Section& section, const results::Analysis& analysis,
                          const std::vector<statistics::Estimate>& before);

std::vector<Section> make_choice_sections(const results::ChoiceResults& results);
Section make_ranking_section(const results::RankingResults& results);
std::vector<Section> make_trace_sections(const results::Analysis& analysis);
Section make_naming_section(const results::Analysis& analysis);
Section make_threshold_section(const results::ThresholdResults& results, const std::string& level_name);

Section make_metric_section(const results::Analysis& analysis, const StudyContext& context);
Section make_error_map_section(const results::Analysis& analysis, const StudyContext& context);

}  // namespace meshjury::report
