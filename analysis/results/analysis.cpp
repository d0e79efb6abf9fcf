#include "analysis/results/analysis.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <vector>

#include "analysis/results/choice_adapter.h"
#include "analysis/tables/column_names.h"
#include "analysis/tables/near_duplicate_ids.h"
#include "analysis/tables/selection.h"
#include "core/error.h"
#include "core/text.h"

namespace meshjury::results {
namespace {

// Accepts any spelling that Table::find_column accepts. Returns null for an unknown name.
const MethodDescription* find_known_method(const Options& options, std::string_view name) {
  const auto found = std::ranges::find_if(options.known_methods, [&](const MethodDescription& method) {
    return tables::matches_alias(name, {method.name});
  });
  return found == options.known_methods.end() ? nullptr : &*found;
}

MethodDescription describe_named_method(const Options& options, std::string name) {
  const MethodDescription* known = find_known_method(options, name);
  MethodDescription method = known ? *known : MethodDescription();
  method.name = std::move(name);
  return method;
}

// A "method" column that holds no known method name is treated as a factor.
std::optional<MethodDescription> read_method_column(const tables::Table& table, const Options& options) {
  const tables::Column* column = table.find_column({"method"});
  const auto is_known_method = [&](const std::string& text) { return find_known_method(options, text) != nullptr; };
  if (!column || std::ranges::none_of(column->texts, is_known_method)) return std::nullopt;
  std::string method = convert_to_lowercase(column->texts.front());
  for (std::size_t row = 0; column->texts.size() > 1 && row < table.get_row_count(); ++row) {
    if (convert_to_lowercase((*column)[row]) == method) continue;
    throw InputError(
        "{}: the method is '{:.40}' here and '{:.40}' above. Their scores cannot be pooled: analyse them separately.",
        table.format_cell_location(*column, row), (*column)[row], method);
  }
  return describe_named_method(options, std::move(method));
}

MethodDescription detect_method(const tables::Table& table, const Options& options) {
  const std::optional<MethodDescription> stated =
      options.stored_method ? options.stored_method : read_method_column(table, options);
  if (!stated) return describe_named_method(options, options.method);
  if (!options.method.empty() && options.method != stated->name) {
    throw InputError("{}: its method is {}, which {} {} contradicts", table.source, stated->name,
                     table.get_setting_name(method_setting), options.method);
  }
  return *stated;
}

// Returns whether the flag `name` is set in all rows. If it is set in only some, throws InputError with
// `mixture_description`.
bool read_uniform_flag(const tables::Table& table, std::string_view name, std::string_view mixture_description) {
  const tables::Column* column = table.find_column({name});
  if (!column) return false;
  const std::vector<bool> flags = table.parse_flags(*column);
  const auto other = std::find(flags.begin(), flags.end(), !flags.front());
  if (other == flags.end()) return flags.front();
  throw InputError("{}: the table mixes {}. They are never analysed together.",
                   table.format_cell_location(*column, other - flags.begin()), mixture_description);
}

// External rating tables often have a response time column too. A trace has many rows for each observer and stimulus.
bool has_traces(const tables::Table& table) {
  const tables::Column* observers = table.find_column(tables::observer_names);
  const tables::Column* stimuli = table.find_column(tables::stimulus_names);
  const tables::Column* times = table.find_column(tables::trace_time_names);
  if (!observers || !stimuli || !times || !table.is_numeric(*times)) return false;
  const tables::Column* contents = table.find_column(tables::content_names);
  const tables::Column* repetitions = table.find_column(tables::repetition_names);
  std::size_t reading_count = 0;
  for (std::size_t row = 0; row < table.get_row_count(); ++row) {
    const auto matches_first_row = [&](const tables::Column* column) { return !column || column->codes[row] == 0; };
    reading_count += matches_first_row(observers) && matches_first_row(stimuli) && matches_first_row(contents) &&
                             matches_first_row(repetitions)
                         ? 1
                         : 0;
  }
  return reading_count >= 8;
}

AnalysisKind detect_response_kind(const tables::Table& table, const MethodDescription& method) {
  if (!method.name.empty()) return method.traits.kind;
  const tables::Column* scores = table.find_column(tables::score_names);
  const bool has_score = scores && tables::compute_numeric_fraction(*scores) >= 0.5;
  if (!has_score && table.find_column({"correct"}) && table.find_column(tables::naming_time_names) &&
      !table.find_column({"trial"})) {
    return AnalysisKind::naming;
  }
  if (const std::optional<AnalysisKind> kind = detect_choice_kind(table)) return *kind;
  if (!has_score && table.find_column({"correct"})) return AnalysisKind::naming;
  return has_traces(table) ? AnalysisKind::traces : AnalysisKind::ratings;
}

}  // namespace

bool Grouping::was_tested() const {
  return std::ranges::any_of(differences, [](const Difference& pair) { return !std::isnan(pair.p_holm); });
}

std::vector<double> Analysis::get_scores() const {
  return stimuli | std::views::transform([](const StimulusResult& stimulus) { return stimulus.estimate.score; }) |
         std::ranges::to<std::vector>();
}

std::vector<const Scale*> Analysis::get_scales() const {
  const auto get_address = [](const Scale& scale) { return &scale; };
  const auto list_addresses = [&](const auto& scales) {
    return scales | std::views::transform(get_address) | std::ranges::to<std::vector>();
  };
  if (has_details<ChoiceResults>()) return list_addresses(get_details<ChoiceResults>().scales);
  if (has_details<RankingResults>()) return list_addresses(get_details<RankingResults>().scales);
  return {};
}

std::size_t Analysis::count_rejected_observers() const {
  return std::ranges::count_if(observers, &ObserverResult::rejected);
}

bool has_responses(const tables::Table& table) {
  return table.find_column(tables::observer_names) || detect_choice_kind(table) ||
         !(table.find_column({"mos", "dmos", "jod"}) || table.find_column(tables::score_names));
}

Analysis analyze_responses(const tables::Table& table, const Options& options) {
  if (table.get_row_count() == 0) throw InputError("{}: there are no responses yet", table.source);
  if (const std::vector<bool> is_trial = tables::find_trial_rows(table); !is_trial.empty()) {
    tables::Table trials = table;
    tables::filter_rows(trials, is_trial);
    trials.notes.push_back(std::format("Skipped as not being trials, with neither stimulus nor response: {}.",
                                       format_count(table.get_row_count() - trials.get_row_count(), "row")));
    return analyze_responses(trials, options);
  }
  Analysis analysis{
      .source = table.source,
      .method = detect_method(table, options),
      .simulated = options.simulated || read_uniform_flag(table, "simulated", "simulated responses with people's")};
  analysis.notes = table.notes;
  const AnalysisKind kind = detect_response_kind(table, analysis.method);
  if (kind == AnalysisKind::ratings) {
    analyze_ratings(table, options, analysis);
  } else if (kind == AnalysisKind::traces) {
    analyze_traces(table, options, analysis);
  } else if (kind == AnalysisKind::naming) {
    analyze_naming(table, options, analysis);
  } else {
    analyze_as_choices(kind, table, options, analysis);
  }
  analysis.notes.append_range(tables::report_near_duplicate_ids(table));
  analysis.pilot = options.pilot || (table.find_column({"simulated"}) &&
                                     read_uniform_flag(table, "pilot", "pilot runs with the study's responses"));
  if (analysis.pilot) analysis.notes.emplace_back("These are pilot runs, not the study's results.");
  return analysis;
}

}  // namespace meshjury::results
