#include "analysis/report/privacy/pseudonymize.h"

#include <algorithm>
#include <cctype>
#include <format>
#include <map>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "analysis/report/privacy/observer_texts.h"
#include "analysis/results/naming.h"
#include "analysis/results/rankings.h"
#include "analysis/results/ratings.h"
#include "analysis/results/thresholds.h"
#include "analysis/results/traces.h"
#include "core/hash.h"
#include "core/text.h"

namespace meshjury::report {
namespace {

template <typename Item>
void apply_permutation(std::vector<Item>& items, std::span<const std::size_t> old_indices) {
  items = old_indices | std::views::transform([&](std::size_t index) { return items[index]; }) |
          std::ranges::to<std::vector>();
}

template <typename Item>
void rename_and_sort(std::vector<Item>& items, const Pseudonyms& pseudonyms) {
  for (Item& item : items) item.observer = pseudonyms.at(item.observer);
  std::ranges::sort(items, {}, &Item::observer);
}

// Handles Analysis::observers and the details that are parallel to it.
void pseudonymize_panel(results::Analysis& analysis, const Pseudonyms& pseudonyms) {
  for (results::ObserverResult& observer : analysis.observers) observer.observer = pseudonyms.at(observer.observer);
  std::vector<std::size_t> old_indices(analysis.observers.size());
  std::iota(old_indices.begin(), old_indices.end(), 0);
  std::ranges::sort(old_indices, {}, [&](std::size_t index) { return analysis.observers[index].observer; });
  apply_permutation(analysis.observers, old_indices);
  if (auto* details = std::get_if<results::TraceDetails>(&analysis.details)) {
    apply_permutation(details->observers, old_indices);
  }
  if (auto* details = std::get_if<results::NamingDetails>(&analysis.details)) {
    apply_permutation(details->observers, old_indices);
  }
  if (auto* details = std::get_if<results::RatingDetails>(&analysis.details)) {
    apply_permutation(details->observers, old_indices);
    std::vector<std::uint32_t> new_indices(old_indices.size());
    for (std::uint32_t i = 0; i < old_indices.size(); ++i) new_indices[old_indices[i]] = i;
    for (statistics::Vote& vote : details->votes.list) vote.observer = new_indices[vote.observer];
    statistics::sort_votes(details->votes);
  }
}

void pseudonymize_thresholds(results::ThresholdResults& thresholds, const Pseudonyms& pseudonyms) {
  std::map<std::string, std::size_t> content_indices;
  for (results::Threshold& threshold : thresholds.per_observer) {
    content_indices.try_emplace(threshold.content, content_indices.size());
    threshold.observer = pseudonyms.at(threshold.observer);
    for (results::ThresholdTrial& trial : threshold.track) trial.observer = threshold.observer;
  }
  std::ranges::sort(thresholds.per_observer, {}, [&](const results::Threshold& threshold) {
    return std::pair(content_indices.at(threshold.content), threshold.observer);
  });
}

// An id that is short or all digits, such as "a" or "12", cannot be told from a note's own words and counts.
bool contains_distinctive_id(std::string_view note, std::string_view id) {
  if (id.size() < 3 || parse_number(id)) return false;
  const auto is_word_character = [&](std::size_t index) {
    return index < note.size() && std::isalnum(static_cast<unsigned char>(note[index])) != 0;
  };
  for (std::size_t index = note.find(id); index != std::string_view::npos; index = note.find(id, index + 1)) {
    if (!is_word_character(index - 1) && !is_word_character(index + id.size())) return true;
  }
  return false;
}

// Notes on how a table was read quote its cells and headers, any of which may be a person's name.
void remove_identifying_notes(results::Analysis& analysis) {
  const std::size_t removed_count = std::erase_if(analysis.notes, [&](const std::string& note) {
    return note.starts_with('\'') || note.contains(" '") || note.contains("('") ||
           std::ranges::any_of(analysis.exclusions,
                               [&](const auto& entry) { return contains_distinctive_id(note, entry.first); }) ||
           std::ranges::any_of(analysis.observers, [&](const results::ObserverResult& observer) {
             return contains_distinctive_id(note, observer.observer);
           });
  });
  if (removed_count == 0) return;
  analysis.notes.push_back(
      std::format("The terminal output has {} on how the input was read, left out here for privacy.",
                  format_count(removed_count, "more note")));
}

}  // namespace

Pseudonyms derive_pseudonyms(const results::Analysis& analysis, std::string_view secret) {
  std::vector<std::pair<std::string, std::string>> hashed_ids =
      analysis.observers | std::views::transform([&](const auto& observer) {
        return std::pair(hash_bytes(std::string(secret) + observer.observer), observer.observer);
      }) |
      std::ranges::to<std::vector>();
  for (const std::string& id : analysis.exclusions | std::views::keys)
    hashed_ids.emplace_back(hash_bytes(std::format("{}{}", secret, id)), id);
  std::ranges::sort(hashed_ids);
  return assign_pseudonyms(hashed_ids | std::views::transform([](const auto& entry) { return entry.second; }) |
                           std::ranges::to<std::vector>());
}

results::Analysis pseudonymize_observers(results::Analysis analysis, const Pseudonyms& pseudonyms) {
  remove_identifying_notes(analysis);
  // A single observer's file is often named after that person, whatever the id inside it.
  const auto is_in_source = [&](const auto& observer) {
    return convert_to_lowercase(analysis.source).contains(convert_to_lowercase(observer.observer));
  };
  if (analysis.observers.size() == 1 || std::ranges::any_of(analysis.observers, is_in_source)) analysis.source.clear();

  pseudonymize_exclusions(analysis, pseudonyms);
  pseudonymize_panel(analysis, pseudonyms);
  for (results::ObserverNote& note : analysis.observer_notes) rename_and_sort(note.entries, pseudonyms);
  if (auto* choices = std::get_if<results::ChoiceResults>(&analysis.details)) {
    rename_and_sort(choices->observers, pseudonyms);
    for (results::ChoiceScale& scale : choices->scales) rename_and_sort(scale.consistency, pseudonyms);
    for (results::ObserverNote& note : choices->observer_notes) rename_and_sort(note.entries, pseudonyms);
  }
  if (auto* rankings = std::get_if<results::RankingResults>(&analysis.details)) {
    for (std::string& observer : rankings->observers) observer = pseudonyms.at(observer);
    std::ranges::sort(rankings->observers);
  }
  if (auto* thresholds = std::get_if<results::ThresholdResults>(&analysis.details)) {
    pseudonymize_thresholds(*thresholds, pseudonyms);
  }
  return analysis;
}

}  // namespace meshjury::report
