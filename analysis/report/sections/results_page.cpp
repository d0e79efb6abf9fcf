#include "analysis/report/sections/results_page.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>

#include "analysis/report/output/factor_sentences.h"
#include "analysis/report/output/output.h"
#include "analysis/report/plots/text_format.h"
#include "analysis/report/sections/factor_section.h"
#include "analysis/report/sections/observer_groups.h"
#include "analysis/report/sections/preferences.h"
#include "analysis/report/sections/scores.h"
#include "analysis/report/sections/section_builders.h"
#include "analysis/results/panel_size.h"
#include "analysis/results/ratings.h"
#include "core/resources.h"
#include "core/text.h"

namespace meshjury::report {
namespace {

// A figure must be readable without context, so "draco / 10" becomes "draco, bits 10".
Analysis expand_condition_names(Analysis analysis) {
  for (results::Grouping& grouping : analysis.groupings) {
    if (grouping.by != results::Grouping::By::condition) continue;
    for (results::Group& group : grouping.groups) {
      const std::string name = format_condition_name(analysis.factors, group.levels);
      if (!name.empty() && group.name.contains(" / ")) group.name = name;
    }
  }
  return analysis;
}

Paragraph make_placeholder_setup_paragraph(const Analysis& analysis) {
  Paragraph text;
  if (analysis.simulated) text.append_text("All responses were simulated; no person took part.");
  text.append_text(std::format("{} gave {}.", format_count(analysis.observers.size(), "observer"),
                               format_count(analysis.response_count, "response")));
  return text.append_text("The table of responses does not record")
      .append_placeholder("the method, its scale and its timing")
      .append_text(",")
      .append_placeholder("the material and its references")
      .append_text(",")
      .append_placeholder("the display, the room and the viewing distance")
      .append_text("or")
      .append_placeholder("the observers' age, gender, expertise and eyesight")
      .append_text(".");
}

std::string format_overall_mean_sentence(const Analysis& analysis, bool any_rejected) {
  if (!analysis.has_details<results::RatingDetails>() ||
      std::isnan(analysis.get_details<results::RatingDetails>().overall_mean))
    return {};
  std::vector<double> before;
  for (const results::RatedStimulus& stimulus : analysis.get_details<results::RatingDetails>().stimuli) {
    if (!std::isnan(stimulus.before_screening.score)) before.push_back(stimulus.before_screening.score);
  }
  const int decimals = choose_score_decimals(analysis);
  return std::format(
      "The mean over all stimuli was {}{}.",
      format_fixed(analysis.get_details<results::RatingDetails>().overall_mean, decimals),
      any_rejected ? std::format(" ({} before screening)", format_fixed(statistics::compute_mean(before), decimals))
                   : "");
}

std::vector<Section> make_result_sections(const Analysis& analysis, const StudyContext& context) {
  if (analysis.has_details<results::ThresholdResults>())
    return {make_threshold_section(analysis.get_details<results::ThresholdResults>(), context.level_name)};
  std::vector<Section> sections;
  if (analysis.has_details<results::TraceDetails>()) sections = make_trace_sections(analysis);
  const auto insert_before_observers = [&](Section section) {
    sections.insert(sections.end() - (analysis.has_details<results::TraceDetails>() ? 1 : 0), std::move(section));
  };
  insert_before_observers(make_factor_section(analysis));
  if (!analysis.preferences.empty()) sections.push_back(make_preference_section(analysis));
  insert_before_observers(make_condition_section(analysis));
  insert_before_observers(make_stimulus_section(analysis, context.images));
  if (analysis.has_details<results::RatingDetails>())
    sections.push_back(make_rater_section(analysis, context.has_observer_ids));
  if (analysis.has_details<results::NamingDetails>()) sections.push_back(make_naming_section(analysis));
  if (analysis.has_details<results::RankingResults>())
    sections.push_back(make_ranking_section(analysis.get_details<results::RankingResults>()));
  if (analysis.has_details<results::ChoiceResults>())
    sections.append_range(make_choice_sections(analysis.get_details<results::ChoiceResults>()));
  if (!analysis.get_scales().empty() && analysis.count_rejected_observers() > 0)
    sections.emplace_back(Section{"Screening"}).add_block(make_rejection_table(analysis));
  sections.push_back(make_observer_group_section(analysis));
  sections.push_back(make_metric_section(analysis, context));
  sections.push_back(make_error_map_section(analysis, context));
  return sections;
}

std::string describe_small_panel(const Analysis& analysis) {
  const std::size_t kept_count = analysis.observers.size() - analysis.count_rejected_observers();
  const std::string shortfall = results::describe_panel_shortfall(kept_count);
  return shortfall.empty()
             ? ""
             : std::format("The results rest on {}, {}.", format_count(kept_count, "observer"), shortfall);
}

Paragraph make_analysis_paragraph(const Analysis& analysis, const StudyContext& context) {
  Paragraph text;
  const std::size_t rejected_count = analysis.count_rejected_observers();
  text.append_text(format_exclusion_sentence(analysis));
  if (!was_screened(analysis)) {
    text.append_text("Observers were not screened.");
  } else {
    text.append_text(!analysis.has_details<results::TraceDetails>()
                         ? format_screening_sentence(analysis)
                         : "Observers were screened in two steps modelled on BT.500.");
    text.append_text(rejected_count == 0 ? "Nobody was rejected."
                                         : std::format("This rejected {} of the {} observers.", rejected_count,
                                                       analysis.observers.size()));
  }
  text.append_text(describe_small_panel(analysis));
  text.append_text(analysis.has_details<results::ThresholdResults>()
                       ? "The threshold is " + lowercase_first_letter(analysis.score.formula)
                       : "The score is " + format_score_definition(analysis.score));
  if (!analysis.score.interval.empty() && analysis.score.interval != "none") {
    text.append_text(std::format("The 95% confidence intervals are based on {}.", analysis.score.interval));
  }
  text.append_text(format_overall_mean_sentence(analysis, rejected_count > 0));
  text.append_text(describe_factorial_method(analysis));
  if (const results::Grouping* main = find_main_grouping(analysis); main != nullptr && main->was_tested()) {
    text.append_text(std::format("Differences between plain means were tested at the 5% level by {}.", main->test));
  }
  if (context.validation != nullptr) {
    text.append_text(
        context.validation->pooled
            ? "Metrics were compared with the scores by Pearson's, Spearman's and Kendall's correlations, and "
              "after a 4-parameter logistic fit by Pearson's correlation, RMSE and outlier ratio."
            : "Metrics were correlated with the scores within each content.");
    if (!context.validation->differences.empty()) {
      text.append_text(
          "Pairs of metrics were compared by Zou's method for dependent correlations, with Holm's correction.");
    }
    if (!context.metric_titles.empty())
      text.append_text("Distances were first divided by the diagonal of the reference's bounding box.");
    if (context.circular)
      text.append_text("As the simulated observers follow geometric error, these correlations are circular.");
  }
  return text.append_text(std::format("The analysis was made with meshjury {}.", get_program_version()));
}

}  // namespace

Page make_results_page(const Analysis& results, const StudyContext& context) {
  const Analysis analysis = expand_condition_names(results);
  // Reports are distributed, and the input's directory names may identify a person.
  const std::string source = std::filesystem::path(analysis.source).filename().string();
  Page page{!context.title.empty() ? context.title : source.empty() ? "Subjective quality study" : source};
  page.origin = analysis.simulated ? Origin::simulated : analysis.pilot ? Origin::pilot : Origin::people;
  std::vector<std::string> facts{
      context.method_title.empty() ? analysis.method.name : context.method_title,
      analysis.has_details<results::ThresholdResults>() ? ""
                                                        : format_count(analysis.stimuli.size(), "stimulus", "stimuli"),
      format_count(analysis.observers.size(), "observer"), format_count(analysis.response_count, "response"),
      context.title.empty() ? "" : source};
  std::erase(facts, "");
  page.subtitle = join_strings(facts, " · ");

  page.findings = {make_winner_finding(analysis), make_observer_finding(analysis)};
  if (context.validation != nullptr) page.findings.push_back(make_metric_finding(context));
  page.sections = make_result_sections(analysis, context);
  page.sections.append_range(context.procedure_sections);
  page.notes = format_notes(analysis);
  if (const std::string sentence = describe_small_panel(analysis); !sentence.empty()) page.notes.push_back(sentence);
  if (analysis.has_details<results::NamingDetails>() && !analysis.simulated) {
    page.notes.emplace_back(
        "Naming times are software estimates: they include the lag of the display and the keyboard.");
  }

  Section methods{"Methods"};
  methods.add_block(context.setup_paragraph.runs.empty() ? make_placeholder_setup_paragraph(analysis)
                                                         : context.setup_paragraph);
  methods.add_block(make_analysis_paragraph(analysis, context));
  page.methods_text = methods.paragraphs[0].format_plain_text() + "\n\n" + methods.paragraphs[1].format_plain_text();
  page.sections.push_back(std::move(methods));
  page.data_files.emplace_back("scores.csv", make_scores_table(analysis));
  return page;
}

}  // namespace meshjury::report
