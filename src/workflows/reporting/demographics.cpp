#include "src/workflows/reporting/demographics.h"

#include <algorithm>
#include <format>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/statistics/basic/descriptive.h"
#include "core/text.h"
#include "experiment/storage/study_summary.h"

namespace meshjury::reporting {
namespace {

constexpr std::size_t min_answer_count = 10;
constexpr std::size_t min_group_size = 5;

// Quartiles, because the minimum and the maximum are two recognisable people's ages.
std::string summarize_ages(const experiment::Database& database) {
  std::vector<double> ages;
  for (const std::string& answer : experiment::query_questionnaire_answers(database, "age")) {
    if (const std::optional<double> age = parse_number(answer)) ages.push_back(*age);
  }
  if (ages.size() < min_answer_count) return {};
  return std::format("Their median age was {:.0f} years (interquartile range {:.0f} to {:.0f}).",
                     statistics::compute_quantile(ages, 0.5), statistics::compute_quantile(ages, 0.25),
                     statistics::compute_quantile(ages, 0.75));
}

// Returns nothing if the field is not the built-in one, whose first option is `counted_option`, or if a group is small.
std::string summarize_binary_field(const experiment::Database& database, const experiment::Protocol& protocol,
                                   const std::string& field_id, const std::string& counted_option,
                                   std::string_view description) {
  const auto field = std::ranges::find(protocol.session.questionnaire, field_id, &experiment::FormField::id);
  if (field == protocol.session.questionnaire.end() || field->label != protocol.get_word(field_id) ||
      field->options.size() != 2 || field->options[0] != counted_option) {
    return {};
  }
  const std::vector<std::string> answers = experiment::query_questionnaire_answers(database, field_id);
  const auto match_count = static_cast<std::size_t>(std::ranges::count(answers, counted_option));
  const std::size_t minority_size = std::min(match_count, answers.size() - match_count);
  if (answers.size() < min_answer_count || (minority_size > 0 && minority_size < min_group_size)) return {};
  return std::format("Of the {} who were asked, {} reported {}.", answers.size(),
                     match_count == answers.size() ? "all"
                     : match_count == 0            ? "none"
                                                   : std::to_string(match_count),
                     description);
}

}  // namespace

void describe_demographics(report::Paragraph& text, const experiment::Database& database,
                           const experiment::Protocol& protocol) {
  const std::string ages = summarize_ages(database);
  text.append_text(ages);
  text.append_text(
      summarize_binary_field(database, protocol, "color_vision", protocol.get_word("normal"), "normal colour vision"));
  text.append_text(
      summarize_binary_field(database, protocol, "glasses", protocol.get_word("yes"), "wearing glasses or lenses"));
  text.append_text("They were")
      .append_placeholder(ages.empty() ? "age, gender, expertise and recruitment"
                                       : "gender, expertise and recruitment");
  text.append_text(", and were screened for")
      .append_placeholder("acuity and colour vision, with the results")
      .append_text(".");
}

}  // namespace meshjury::reporting
