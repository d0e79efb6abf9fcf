#include "experiment/methods/script_builders.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "experiment/model/diagnostics.h"

namespace meshjury::experiment {
namespace {

std::vector<Unit> make_singleton_units(const std::vector<std::size_t>& stimuli) {
  return stimuli | std::views::transform([](std::size_t stimulus) { return Unit{stimulus}; }) |
         std::ranges::to<std::vector>();
}

}  // namespace

Scale make_graded_scale(const Protocol& protocol, std::string_view labels, double low) {
  const std::vector<std::string> words = split_string(protocol.get_word(labels), '|');
  return {.low = low, .high = low + static_cast<double>(words.size()) - 1, .labels = words};
}

Scale make_continuous_scale(const Protocol& protocol, std::string_view labels) {
  return {.low = 0, .high = 100, .continuous = true, .labels = split_string(protocol.get_word(labels), '|')};
}

std::vector<Unit> make_version_units(const Protocol& /*protocol*/, const Content& content) {
  return make_singleton_units(content.versions);
}

std::vector<Unit> make_competitor_units(const Protocol& protocol, const Content& content) {
  return make_singleton_units(get_competitors(protocol, content));
}

std::vector<Unit> make_hidden_reference_units(const Protocol& protocol, const Content& content) {
  std::vector<Unit> units = make_version_units(protocol, content);
  for (Unit& unit : units) unit.insert(unit.begin(), content.reference);
  return units;
}

std::vector<Unit> make_pair_units(const Protocol& protocol, const Content& content) {
  const std::vector<std::size_t> competitors = get_competitors(protocol, content);
  const std::size_t count = competitors.size();
  if (count > max_pair_competitors) {
    throw InputError("'{}' has {} stimuli to compare in pairs; the limit is {}", content.id, count,
                     max_pair_competitors);
  }
  // Round-robin scheduling (circle method): one position is fixed, the others rotate, and an odd count leaves one
  // position empty.
  const std::size_t rotating_count = count - 1 + count % 2;
  std::vector<Unit> pairs;
  for (std::size_t round = 0; round < rotating_count && count > 1; ++round) {
    for (std::size_t pair_index = count % 2; pair_index <= rotating_count / 2; ++pair_index) {
      const std::size_t a = competitors[(round + pair_index) % rotating_count];
      const std::size_t b =
          competitors[pair_index == 0 ? rotating_count : (round + rotating_count - pair_index) % rotating_count];
      const std::pair sorted(std::min(a, b), std::max(a, b));
      if (!std::ranges::binary_search(protocol.sampling.excluded_pairs, sorted)) pairs.push_back({a, b});
    }
  }
  return pairs;
}

std::vector<Unit> partition_into_screens(const Protocol& protocol, const Content& content, std::size_t max_items) {
  const Unit empty_screen = protocol.presentation.reference_competes ? Unit{content.reference} : Unit{};
  const std::size_t capacity = max_items - empty_screen.size();
  std::vector<Unit> screens((content.versions.size() + capacity - 1) / capacity, empty_screen);
  for (std::size_t i = 0; i < content.versions.size(); ++i) screens[i % screens.size()].push_back(content.versions[i]);
  return screens;
}

std::vector<Panel> make_lettered_panels(const Protocol& protocol, const Trial& trial) {
  std::vector<std::string> labels = split_string(protocol.get_word("letters"), '|');
  if (protocol.presentation.show_reference) labels.insert(labels.begin(), protocol.get_word("reference"));
  std::vector<Panel> panels;
  panels.reserve(trial.stimuli.size());
  for (std::size_t slot = 0; slot < trial.stimuli.size(); ++slot) panels.push_back({slot, labels.at(slot)});
  return panels;
}

std::vector<Panel> make_reference_and_test_panels(const Protocol& protocol) {
  return {{0, protocol.get_word("reference")}, {1, protocol.get_word("test")}};
}

std::vector<Panel> select_judged_panels(const Protocol& protocol, std::vector<Panel> panels) {
  if (protocol.presentation.show_reference) panels.erase(panels.begin());
  return panels;
}

Phase make_grey_interval(const Protocol& protocol) { return {.name = "grey", .duration_s = protocol.timing.grey_s}; }

std::vector<Phase> make_show_and_vote_phases(const Protocol& protocol, const Trial& trial,
                                             const std::vector<Panel>& panels, int run_count, bool self_paced) {
  const Timing& timing = protocol.timing;
  const bool simultaneous = protocol.presentation.side_by_side || panels.size() == 1;
  std::vector<Phase> phases;
  for (int run = 0; run < run_count; ++run) {
    for (std::size_t i = 0; i < (simultaneous ? 1 : panels.size()); ++i) {
      phases.push_back(make_grey_interval(protocol));
      phases.push_back(
          {.name = "show", .duration_s = timing.show_s, .panels = simultaneous ? panels : std::vector{panels[i]}});
    }
  }
  if (simultaneous && (self_paced || timing.min_view_s > 0 || protocol.contents[trial.content].viewing.interactive)) {
    phases.back().input_mode = Phase::InputMode::may_confirm;
    if (!timing.show_is_given) phases.back().duration_s = until_answered;
  }
  if (phases.back().duration_s != until_answered)
    phases.push_back({.name = "vote", .input_mode = Phase::InputMode::may_confirm});
  return phases;
}

std::vector<Score> score_last_slot(const Protocol& /*protocol*/, const Trial& trial, const Answer& answer) {
  return {{trial.stimuli.back(), *answer.values.front()}};
}

void warn_unused_show_duration(const Protocol& protocol, Diagnostics& diagnostics) {
  if (!protocol.timing.show_is_given) return;
  diagnostics.add_warning(
      std::format("{}: timing.show_s has no effect, because observers set the pace; timing.timeout_s would limit them",
                  protocol.file.filename().string()));
}

}  // namespace meshjury::experiment
