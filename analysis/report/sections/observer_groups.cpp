#include "analysis/report/sections/observer_groups.h"

#include <format>
#include <map>
#include <ranges>
#include <utility>
#include <vector>

#include "analysis/report/output/observers_output.h"
#include "core/text.h"

namespace meshjury::report {

Section make_observer_group_section(const results::Analysis& analysis) {
  Section section{"Groups of observers"};
  if (!analysis.observer_groups) return section;
  const results::ObserverGroups& groups = *analysis.observer_groups;
  const auto is_published = [](const results::ObserverGroup& group) {
    return group.observer_count >= results::min_published_group_size;
  };
  Table table{"observer_groups",
              std::format("Mean vote by the observers' {}, with Student's interval over observers.", groups.field),
              {"Group", "Observers", "Mean vote", "95% low", "95% high"}};
  for (const results::ObserverGroup& group : groups.groups | std::views::filter(is_published)) {
    table.rows.push_back({group.name, static_cast<double>(group.observer_count), group.mean.score, group.mean.ci95_low,
                          group.mean.ci95_high});
  }
  if (table.rows.size() < 2) {
    section.append_text(std::format(
        "The comparison by {} is omitted for privacy: fewer than two groups have at least {} observers. The terminal "
        "output has it.",
        groups.field, results::min_published_group_size));
    return section;
  }
  for (const results::ObserverGroupPair& pair : groups.pairs) {
    if (is_published(groups.groups[pair.a]) && is_published(groups.groups[pair.b]))
      section.append_text(describe_group_pair(groups, pair));
  }
  if (groups.pairs.size() > 1) section.append_text("The p-values are corrected by Holm's method.");
  if (table.rows.size() < groups.groups.size()) {
    section.append_text(
        std::format("Groups of fewer than {} observers are omitted for privacy.", results::min_published_group_size));
  }
  section.append_text(join_strings(groups.notes, " "));
  section.add_block(std::move(table));
  return section;
}

std::string format_exclusion_sentence(const results::Analysis& analysis) {
  if (analysis.exclusions.empty()) return {};
  std::map<std::string, std::size_t> counts;
  for (const std::string& reason : analysis.exclusions | std::views::values)
    ++counts[reason.empty() ? "no reason given" : reason];
  std::vector<std::string> entries;
  entries.reserve(counts.size());
  for (const auto& [reason, count] : counts)
    entries.push_back(counts.size() == 1 ? reason : std::format("{}: {}", reason, count));
  return std::format("Of the {} observers, {} {} excluded before screening ({}), which left {}.",
                     analysis.observers.size() + analysis.exclusions.size(), analysis.exclusions.size(),
                     analysis.exclusions.size() == 1 ? "was" : "were", join_strings(entries, "; "),
                     analysis.observers.size());
}

}  // namespace meshjury::report
