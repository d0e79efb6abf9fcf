#include "src/workflows/checking/departures.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <utility>

#include "core/text.h"
#include "experiment/model/method.h"
#include "src/workflows/checking/design.h"

namespace meshjury::checking {
namespace {

using experiment::Phase;
using experiment::Protocol;
using experiment::Recommendation;

// A duration that a recommendation gives as approximate is met within this tolerance.
constexpr double show_tolerance_s = 2;
constexpr double grey_tolerance_s = 1;

bool is_interactive(const experiment::Content& content) { return !content.is_training && content.viewing.interactive; }

// Judges the scripts and not the settings, since self-pacing follows from several of those.
std::vector<Phase> collect_scored_phases(const Protocol& protocol) {
  std::vector<Phase> phases;
  for (std::size_t index = 0; index < protocol.contents.size(); ++index) {
    if (protocol.contents[index].is_training) continue;
    phases.append_range(protocol.method->build_script(protocol, experiment::make_sample_trial(protocol, index)).phases);
  }
  return phases;
}

void add_timing_departures(const Protocol& protocol, std::vector<Departure>& departures) {
  const Recommendation& rules = protocol.method->recommendation;
  const experiment::Timing& timing = protocol.timing;
  const auto add = [&](std::string actual, std::string recommended) {
    departures.push_back({std::move(actual), rules.name, std::move(recommended)});
  };
  // Where observers switch between the stimuli (SAMVIQ, DSCQS variant I), the recommendation lets them set the pace.
  std::vector<Phase> showings = collect_scored_phases(protocol);
  std::erase_if(showings, [](const Phase& phase) {
    return phase.panels.empty() || phase.display != Phase::Display::simultaneous;
  });
  if (showings.empty()) return;

  const auto is_self_paced = [](const Phase& phase) { return phase.input_mode == Phase::InputMode::may_confirm; };
  const auto is_timed = [](const Phase& phase) { return phase.duration_s != experiment::until_answered; };
  if (rules.show_s && std::ranges::any_of(showings, is_self_paced)) {
    add("self-paced viewing", std::format("showings of about {:g} s", *rules.show_s));
  }
  if (rules.show_s && std::ranges::any_of(showings, is_timed) &&
      std::abs(timing.show_s - *rules.show_s) > show_tolerance_s) {
    add(std::format("showings of {:g} s", timing.show_s), std::format("about {:g} s", *rules.show_s));
  }
  if (rules.min_show_s && timing.show_s < *rules.min_show_s) {
    add(std::format("showings of {:g} s", timing.show_s), std::format("at least {:g} s", *rules.min_show_s));
  }
  if (rules.pair_grey_s && !protocol.presentation.side_by_side &&
      std::abs(timing.grey_s - *rules.pair_grey_s) > grey_tolerance_s) {
    add(std::format("{:g} s of grey within a pair", timing.grey_s), std::format("about {:g} s", *rules.pair_grey_s));
  }
  if (rules.run_count && protocol.presentation.run_count != *rules.run_count) {
    add(format_count(protocol.presentation.run_count, "run") + " of each pair", format_count(*rules.run_count, "run"));
  }
  if (rules.max_vote_s && (!timing.timeout_s || *timing.timeout_s > *rules.max_vote_s)) {
    add(timing.timeout_s ? std::format("a voting time of {:g} s", *timing.timeout_s) : "unlimited voting time",
        *rules.max_vote_s == experiment::unspecified_time_limit ? "a fixed voting period"
                                                                : std::format("at most {:g} s", *rules.max_vote_s));
  }
}

std::string describe_scale(const experiment::Scale& scale) {
  return std::format("a {} scale from {:g} to {:g}", scale.continuous ? "continuous" : "graded", scale.low, scale.high);
}

void add_task_departures(const Protocol& protocol, std::vector<Departure>& departures) {
  const Recommendation& rules = protocol.method->recommendation;
  if (!rules.inherent_departure.empty()) {
    departures.push_back({std::string(rules.inherent_departure), rules.name, std::string(rules.inherent_rule)});
  }
  const experiment::Scale& scale = protocol.scale;
  const int grade_count = static_cast<int>(scale.high - scale.low) + 1;
  if (rules.grade_counts[0] > 0 && (scale.continuous || !std::ranges::contains(rules.grade_counts, grade_count))) {
    departures.push_back({describe_scale(scale), rules.name, std::format("{} grades", rules.grade_counts[0])});
  }
  if (std::ranges::any_of(protocol.contents, is_interactive)) {
    departures.push_back({"a view under the observer's control", rules.name, "the same sequence for all observers"});
  }
  if (protocol.presentation.review_reference) {
    departures.push_back({"a reference that can be viewed again at will", rules.name, "a fixed order of showings"});
  }
}

void add_session_departures(const Protocol& protocol, const experiment::Plan& plan,
                            std::vector<Departure>& departures) {
  constexpr std::size_t min_dummy_count = 5;
  constexpr double max_sitting_minutes = 30;
  if (std::ranges::none_of(protocol.contents, &experiment::Content::is_training)) {
    departures.push_back({"no training trials", experiment::itu_p910_1999, "training before the test"});
  }
  const auto dummy_count = static_cast<std::size_t>(protocol.session.dummy_trials);
  // The rule is for trials of one short showing or pair, and not for a trace or a whole SAMVIQ screen.
  if (protocol.method->recommendation.show_s && dummy_count < min_dummy_count) {
    departures.push_back({format_count(dummy_count, "stabilising trial"), experiment::itu_bt500_15,
                          std::format("about {}", min_dummy_count)});
  }
  const double sitting_minutes = std::round(std::ranges::max(compute_workload(plan).sitting_minutes));
  if (sitting_minutes > max_sitting_minutes) {
    departures.push_back({std::format("a sitting of about {:g} minutes", sitting_minutes), experiment::itu_bt500_15,
                          std::format("at most {:g} minutes", max_sitting_minutes)});
  }
}

Protocol reset_to_defaults(Protocol protocol) {
  protocol.scale = {};
  protocol.presentation = {};
  protocol.timing = {};
  protocol.session = {};
  protocol.method->set_defaults(protocol);
  return protocol;
}

}  // namespace

std::vector<Departure> find_departures(const Protocol& protocol, const experiment::Plan& plan) {
  std::vector<Departure> departures;
  if (protocol.method->recommendation.name.empty()) return departures;
  add_timing_departures(protocol, departures);
  add_task_departures(protocol, departures);
  add_session_departures(protocol, plan, departures);
  return departures;
}

std::vector<std::string> list_changed_defaults(const Protocol& protocol) {
  const Protocol defaults = reset_to_defaults(protocol);
  std::vector<std::string> changes;
  const auto compare = [&](std::string_view key, const auto& value, const auto& default_value) {
    if (value != default_value)
      changes.push_back(std::format("{} is {}; meshjury's default is {}", key, value, default_value));
  };
  const auto format_timeout = [](const experiment::Timing& timing) {
    return timing.timeout_s ? std::format("{}", *timing.timeout_s) : "none";
  };
  compare("timing.show_s", protocol.timing.show_s, defaults.timing.show_s);
  compare("timing.grey_s", protocol.timing.grey_s, defaults.timing.grey_s);
  compare("timing.min_view_s", protocol.timing.min_view_s, defaults.timing.min_view_s);
  compare("timing.timeout_s", format_timeout(protocol.timing), format_timeout(defaults.timing));
  compare("scale", describe_scale(protocol.scale), describe_scale(defaults.scale));
  if (protocol.scale.labels != defaults.scale.labels)
    changes.emplace_back("scale.labels are not meshjury's default ones");
  compare("presentation.variant", protocol.presentation.variant, defaults.presentation.variant);
  compare("presentation.runs", protocol.presentation.run_count, defaults.presentation.run_count);
  compare("presentation.side_by_side", protocol.presentation.side_by_side, defaults.presentation.side_by_side);
  compare("presentation.review_reference", protocol.presentation.review_reference,
          defaults.presentation.review_reference);
  compare("session.dummy_trials", protocol.session.dummy_trials, defaults.session.dummy_trials);
  compare("session.sitting_min", protocol.session.sitting_min, defaults.session.sitting_min);
  compare("session.separate_contents", protocol.session.separate_contents, defaults.session.separate_contents);
  const auto has_default_background =
      [grey = stimuli::ViewingConditions().background_top](const experiment::Content& content) {
        return content.viewing.background_top == grey && content.viewing.background_bottom == grey;
      };
  if (!std::ranges::all_of(protocol.contents, has_default_background)) {
    changes.emplace_back("viewing.background is not meshjury's default mid-grey");
  }
  return changes;
}

}  // namespace meshjury::checking
