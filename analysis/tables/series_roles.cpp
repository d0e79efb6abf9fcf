#include "analysis/tables/series_roles.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <vector>

#include "analysis/tables/column_names.h"
#include "analysis/tables/missing_codes.h"
#include "analysis/tables/selection.h"
#include "analysis/tables/series.h"
#include "core/error.h"
#include "core/text.h"

namespace meshjury::tables {
namespace {

std::vector<bool> find_numbered_names(const std::vector<std::string>& names) {
  const std::vector<std::string> stems = names | std::views::transform(get_name_stem) | std::ranges::to<std::vector>();
  // Boyer and Moore's majority vote.
  std::string_view majority;
  std::size_t lead = 0;
  for (const std::string& stem : stems) {
    if (lead == 0) majority = stem;
    lead = stem == majority ? lead + 1 : lead - 1;
  }
  const std::size_t count = std::ranges::count(stems, majority);
  const bool is_majority = count >= 2 && 2 * count > names.size();
  return stems | std::views::transform([&](const std::string& stem) { return is_majority && stem == majority; }) |
         std::ranges::to<std::vector>();
}

SeriesSet make_series_set(const VoteTable& input, std::span<const statistics::Vote> votes, bool is_by_observer) {
  const Labels& labels = input.labels;
  SeriesSet set{.votes = votes,
                .is_by_observer = is_by_observer,
                .names = is_by_observer ? labels.observers
                                        : labels.stimuli | std::views::transform(&StimulusLabel::id) |
                                              std::ranges::to<std::vector>(),
                .position_count = is_by_observer ? labels.stimuli.size() : labels.observers.size()};
  set.is_numbered = find_numbered_names(set.names);
  set.order = is_by_observer ? input.observer_order : std::vector<std::uint32_t>();
  while (set.order.size() < set.names.size()) set.order.push_back(set.order.size());
  return set;
}

class SeriesLocator {
 public:
  SeriesLocator(const Table& table, const VoteTable& input, const SeriesSet& set)
      : table_(table), input_(input), set_(set), ids_(set.is_by_observer ? input.observer_ids : input.stimulus_ids) {}

  [[noreturn]] void reject(const std::vector<SeriesFinding>& findings) const {
    const SeriesFinding& first = findings.front();
    const std::string& name = set_.names[first.series];
    const Column& column = get_column(first);
    const std::size_t row =
        ids_ ? std::ranges::find(column.codes, std::ranges::find(column.texts, name) - column.texts.begin()) -
                   column.codes.begin()
             : 0;
    const auto format_argument = [&](const SeriesFinding& finding) {
      return ids_ ? quote_argument(set_.names[finding.series]) : format_column_argument(table_, get_column(finding));
    };
    const std::string arguments =
        join_strings(std::span(findings).first(std::min<std::size_t>(findings.size(), 12)) |
                         std::views::transform(format_argument) | std::ranges::to<std::vector>(),
                     ",");
    const char* role = set_.is_by_observer ? "an observer" : "a stimulus";
    throw InputError("{}: '{:.60}' {}, so it may not be {}.{} Pass {} {} to leave {} out, or {} {} for votes.",
                     table_.format_cell_location(column, row), name, first.reason, role,
                     findings.size() > 1 ? std::format(" {} more are in doubt.", findings.size() - 1) : "",
                     table_.get_setting_name(ignore_setting), arguments, findings.size() > 1 ? "them" : "it",
                     table_.get_setting_name(keep_setting), arguments);
  }

  void remove(const SeriesFinding& finding, Table& reduced) const {
    const std::string& name = set_.names[finding.series];
    Column& column = reduced.columns[&get_column(finding) - table_.columns.data()];
    if (ids_) {
      remove_rows(reduced, column, name);
    } else if (finding.is_summary) {
      clear_column(column);
    } else {
      column.is_label = true;
    }
    reduced.notes.push_back(std::format("'{:.60}' is not read as votes, since it {}.", name, finding.reason));
    table_.context->report_warning(std::format("{}: {}", table_.source, reduced.notes.back()));
  }

 private:
  [[nodiscard]] const Column& get_column(const SeriesFinding& finding) const {
    if (ids_) return *ids_;
    return **std::ranges::find(input_.vote_columns, set_.names[finding.series], &Column::name);
  }

  const Table& table_;
  const VoteTable& input_;
  const SeriesSet& set_;
  const Column* ids_;
};

}  // namespace

std::optional<Table> remove_non_vote_series(const Table& table, const VoteTable& input) {
  // Codes for a missing vote would distort every comparison. They are reported with the scale.
  std::span<const statistics::Vote> votes = input.votes.list;
  std::vector<statistics::Vote> regular_votes;
  if (const std::vector<double> codes = find_out_of_range_codes(votes, false); !codes.empty()) {
    regular_votes = input.votes.list;
    std::erase_if(regular_votes,
                  [&](const statistics::Vote& vote) { return std::ranges::contains(codes, vote.score); });
    votes = regular_votes;
  }
  const std::vector<SeriesSet> sets = {make_series_set(input, votes, true), make_series_set(input, votes, false)};
  const SeriesSet* uncertain_set = nullptr;
  std::vector<SeriesFinding> uncertain_findings;
  for (const auto find_series : {find_summary_series, find_foreign_series}) {
    for (const SeriesSet& set : sets) {
      std::vector<SeriesFinding> findings = find_series(set);
      std::erase_if(findings, [&](const SeriesFinding& f) { return table.is_confirmed(set.names[f.series]); });
      if (std::ranges::any_of(findings, &SeriesFinding::is_certain)) {
        Table reduced = table;
        for (const SeriesFinding& finding : findings) {
          if (finding.is_certain) SeriesLocator(table, input, set).remove(finding, reduced);
        }
        return reduced;
      }
      if (findings.empty() || uncertain_set) continue;
      uncertain_set = &set;
      uncertain_findings = std::move(findings);
    }
  }
  if (uncertain_set) SeriesLocator(table, input, *uncertain_set).reject(uncertain_findings);
  return std::nullopt;
}

}  // namespace meshjury::tables
