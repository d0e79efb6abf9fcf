#include "analysis/results/observer_selection.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "analysis/tables/column_names.h"
#include "analysis/tables/encoding.h"
#include "analysis/tables/selection.h"
#include "core/error.h"
#include "core/text.h"
#include "core/unicode.h"

namespace meshjury::results {
namespace {

const tables::Column* find_exclusion_column(const tables::Table& table) {
  return table.is_native() && table.find_column(tables::observer_names) ? table.find_column({"excluded"}) : nullptr;
}

void clear_attribute_column(tables::Table& table, const tables::Column* column) {
  if (column) tables::clear_column(table.columns[column - table.columns.data()]);
}

// Returns the exclusions that an export marks, and clears their columns so that they are not read as factors.
TextByObserver extract_marked_exclusions(tables::Table& table) {
  TextByObserver exclusions;
  const tables::Column* flags = find_exclusion_column(table);
  if (!flags) return exclusions;
  const tables::Column& ids = table.require_column(tables::observer_names);
  const tables::Column* reasons = table.find_column({"exclusion_reason"});
  const std::vector<bool> is_excluded = table.parse_flags(*flags);
  for (std::size_t row = 0; row < is_excluded.size(); ++row) {
    if (is_excluded[row]) exclusions.try_emplace(ids[row], reasons ? (*reasons)[row] : std::string());
  }
  clear_attribute_column(table, flags);
  clear_attribute_column(table, reasons);
  return exclusions;
}

// Returns each observer's value in the column `field`, and clears that column so that it is not read as a factor.
TextByObserver extract_group_answers(tables::Table& table, const std::string& field) {
  const std::string setting_name = table.get_setting_name(group_by_setting);
  const tables::Column* ids = table.find_column(tables::observer_names);
  const tables::Column* column = table.find_column({field});
  if (!ids || ids == column)
    throw InputError("{}: {} needs a column 'observer' and another column for the group", table.source, setting_name);
  if (!column) {
    const auto names = table.columns | std::views::transform(&tables::Column::name) | std::ranges::to<std::vector>();
    throw InputError("{}: {}: there is no column '{}'.{}", table.source, setting_name, field,
                     format_suggestion(field, names));
  }
  TextByObserver answers;
  for (std::size_t row = 0; row < table.get_row_count(); ++row) {
    const std::string& text = (*column)[row];
    if (text.empty() || text == "NA") continue;
    const std::string& first_text = answers.try_emplace((*ids)[row], text).first->second;
    if (first_text == text || fold_case(first_text) == fold_case(text)) continue;
    throw InputError("{}: observer '{}' has '{:.40}' here and '{:.40}' above, but {} needs one value for each observer",
                     table.format_cell_location(*column, row), (*ids)[row], text, first_text, setting_name);
  }
  clear_attribute_column(table, column);
  return answers;
}

// Without a column of observers, only the analysis can tell whether the rows or the columns are observers.
std::vector<std::string> list_table_observers(const tables::Table& table, const Options& options) {
  if (const tables::Column* ids = table.find_column(tables::observer_names)) return ids->texts;
  const Analysis analysis = analyze_responses(table, options);
  return analysis.observers | std::views::transform(&ObserverResult::observer) | std::ranges::to<std::vector>();
}

// Removes the responses of `exclusions` and of the requested ids. Returns the exclusions that had responses.
TextByObserver remove_excluded_responses(tables::Table& table, TextByObserver exclusions, const Options& options) {
  if (exclusions.empty() && options.observers.excluded_ids.empty()) return {};
  const std::vector<std::string> ids = list_table_observers(table, options);
  for (const std::string& argument : options.observers.excluded_ids) {
    const std::string id = tables::normalize_unicode(trim_whitespace(argument));
    if (!std::ranges::contains(ids, id)) {
      throw InputError("{}: {}: there is no observer '{}'.{} The observers are: {}", table.source,
                       table.get_setting_name(exclude_setting), id, format_suggestion(id, ids), join_truncated(ids));
    }
    exclusions.try_emplace(id);
  }
  TextByObserver applied;
  for (const std::string& id : ids) {
    if (const auto found = exclusions.find(id); found != exclusions.end()) applied.insert(*found);
  }
  if (!ids.empty() && applied.size() == ids.size())
    throw InputError("{}: every observer is excluded, so there is nothing to analyse", table.source);
  if (const tables::Column* column = table.find_column(tables::observer_names)) {
    std::vector<bool> is_kept(table.get_row_count());
    for (std::size_t row = 0; row < is_kept.size(); ++row) is_kept[row] = !applied.contains((*column)[row]);
    tables::filter_rows(table, is_kept);
  } else {
    tables::remove_ignored(table, applied | std::views::keys | std::ranges::to<std::vector<std::string>>());
  }
  return applied;
}

}  // namespace

Analysis analyze_included_responses(const tables::Table& table, const Options& options) {
  const ObserverOptions& selection = options.observers;
  if (selection.excluded_ids.empty() && selection.stored_exclusions.empty() && selection.group_field.empty() &&
      !find_exclusion_column(table)) {
    return analyze_responses(table, options);
  }
  tables::Table included = table;
  TextByObserver exclusions = extract_marked_exclusions(included);
  exclusions.insert(selection.stored_exclusions.begin(), selection.stored_exclusions.end());
  std::optional<TextByObserver> answers = selection.group_answers;
  if (!answers && !selection.group_field.empty()) answers = extract_group_answers(included, selection.group_field);
  exclusions = remove_excluded_responses(included, std::move(exclusions), options);

  Analysis analysis = analyze_responses(included, options);
  analysis.exclusions = std::move(exclusions);
  if (!answers) return analysis;
  if (!analysis.has_details<RatingDetails>()) {
    throw InputError(
        "{}: {} compares mean votes, which only ratings have. Analyse each group separately, with {} for the others.",
        table.source, table.get_setting_name(group_by_setting), table.get_setting_name(exclude_setting));
  }
  analysis.observer_groups = compare_observer_groups(analysis, selection.group_field, *answers);
  return analysis;
}

}  // namespace meshjury::results
