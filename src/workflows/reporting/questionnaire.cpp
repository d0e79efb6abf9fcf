#include "src/workflows/reporting/questionnaire.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "core/unicode.h"
#include "experiment/storage/exclusions.h"
#include "experiment/storage/study_summary.h"

namespace meshjury::reporting {
namespace {

// P.910 asks for no error on the 20/30 line of the chart.
constexpr double min_decimal_acuity = 0.66;

// Converts a Snellen fraction, a decimal acuity or a value marked "logmar" to a decimal acuity.
std::optional<double> parse_acuity(std::string text) {
  std::ranges::replace(text, ',', '.');
  if (const std::size_t index = text.find("logmar"); index != std::string::npos) {
    const std::optional<double> value = parse_number(trim_whitespace(text.erase(index, 6)));
    return value ? std::optional(std::pow(10, -*value)) : std::nullopt;
  }
  const std::vector<std::string> parts = split_string(text, '/');
  if (parts.empty() || parts.size() > 2) return std::nullopt;
  const std::optional<double> numerator = parse_number(trim_whitespace(parts.front()));
  const std::optional<double> denominator = parts.size() == 2 ? parse_number(trim_whitespace(parts.back())) : 1.0;
  if (!numerator || !denominator || *numerator <= 0 || *denominator <= 0) return std::nullopt;
  return *numerator / *denominator;
}

bool is_failed_eyesight_answer(const std::string& field_id, const std::string& answer,
                               const experiment::Protocol& protocol) {
  const std::string text = fold_case(trim_whitespace(answer));
  if (text == fold_case(protocol.get_word("not_normal")) || text == "not normal" || text.starts_with("fail"))
    return true;
  return field_id == "acuity" && parse_acuity(text).value_or(1) < min_decimal_acuity;
}

}  // namespace

results::TextByObserver find_eyesight_failures(const experiment::Database& database,
                                               const experiment::Protocol& protocol) {
  const results::TextByObserver exclusions = experiment::query_exclusions(database);
  results::TextByObserver failures;
  for (const char* field_id : {"acuity", "color_vision"}) {
    for (const auto& [id, answer] : experiment::query_answers_by_observer(database, field_id)) {
      if (exclusions.contains(id) || !is_failed_eyesight_answer(field_id, answer, protocol)) continue;
      std::string& text = failures[id];
      text += std::format("{}{}: {}", text.empty() ? "" : "; ", field_id, answer);
    }
  }
  return failures;
}

void load_observer_options(const experiment::Database& database, const experiment::Protocol& protocol,
                           results::ObserverOptions& options, const Context& context) {
  options.stored_exclusions = experiment::query_exclusions(database);
  for (const std::string& argument : options.excluded_ids) {
    const std::string id(trim_whitespace(argument));
    experiment::require_observer(database, database.get_file(), id);
    options.stored_exclusions.try_emplace(id);
  }
  options.excluded_ids.clear();
  if (options.group_field.empty()) return;
  const auto field_ids = protocol.session.questionnaire | std::views::transform(&experiment::FormField::id) |
                         std::ranges::to<std::vector>();
  if (!std::ranges::contains(field_ids, options.group_field)) {
    throw InputError("{}: {}: the questionnaire has no field '{}'.{} It has: {}", database.get_file().string(),
                     context.get_setting_name(results::group_by_setting), options.group_field,
                     format_suggestion(options.group_field, field_ids),
                     field_ids.empty() ? "no fields" : join_truncated(field_ids));
  }
  options.group_answers = experiment::query_answers_by_observer(database, options.group_field);
}

}  // namespace meshjury::reporting
