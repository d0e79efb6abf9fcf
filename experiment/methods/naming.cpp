// Naming time, after Watson, Friedman and McGaffey (2001), but timed by a key press and not by the voice.

#include <algorithm>

#include "core/text.h"
#include "core/unicode.h"
#include "experiment/methods/script_builders.h"
#include "experiment/model/method.h"

namespace meshjury::experiment {
namespace {

int count_training_contents(const Protocol& protocol) {
  return static_cast<int>(std::ranges::count(protocol.contents, true, &Content::is_training));
}

void set_naming_defaults(Protocol& protocol) {
  protocol.timing.grey_s = 1;
  protocol.session.dummy_trials = std::min(protocol.session.dummy_trials, count_training_contents(protocol));
}

void validate_naming_protocol(const Protocol& protocol, Diagnostics& diagnostics) {
  const SessionRules& rules = protocol.session;
  const std::string reason = "each observer sees each object once, so ";
  if (rules.repetitions > 1) diagnostics.add_error("/session/repetitions", reason + "this must be 1");
  if (rules.repeat_checks > 0) diagnostics.add_error("/session/repeat_checks", reason + "this must be 0");
  if (rules.dummy_trials + rules.later_dummy_trials > 0 && count_training_contents(protocol) == 0) {
    diagnostics.add_error("/session/dummy_trials",
                          reason + "dummies come from 'training'. Add some contents there, or give 0");
  }
  if (protocol.timing.min_view_s > 0)
    diagnostics.add_error("/timing/min_view_s", "must be 0, because it would bias the naming time");
}

Script build_naming_script(const Protocol& protocol, const Trial& /*trial*/) {
  const Timing& timing = protocol.timing;
  const std::vector<Panel> panels(1);
  std::vector<Phase> phases{make_grey_interval(protocol),
                            {.name = "fixation", .duration_s = timing.fixation_s, .display = Phase::Display::fixation},
                            {.name = "show",
                             .duration_s = timing.show_is_given ? timing.show_s : until_answered,
                             .panels = panels,
                             .ends_on_key = true},
                            {.name = "wait", .ends_on_key = true},
                            {.name = "name", .input_mode = Phase::InputMode::may_confirm}};
  return {phases, {ResponseKind::name, protocol.get_word("ask_name"), panels}};
}

std::vector<Score> compute_naming_scores(const Protocol& protocol, const Trial& trial, const Answer& answer) {
  const auto matches_answer = [&](const std::string& name) {
    return fold_case(trim_whitespace(name)) == fold_case(trim_whitespace(answer.name));
  };
  return {{trial.stimuli[0], std::ranges::any_of(protocol.contents[trial.content].names, matches_answer) ? 1.0 : 0.0}};
}

}  // namespace

const Method& get_naming_method() {
  static const Method method{.name = "naming",
                             .title = "Naming time, by key press",
                             .response = ResponseKind::name,
                             .view = "namings",
                             .traits = {.kind = statistics::AnalysisKind::naming},
                             .higher_is_better = false,
                             .instructions = "instructions_naming",
                             .settings = {"timing.fixation_s", "presentation.reference_competes"},
                             .set_defaults = set_naming_defaults,
                             .validate_protocol = validate_naming_protocol,
                             .make_units = make_competitor_units,
                             .build_script = build_naming_script,
                             .compute_scores = compute_naming_scores,
                             .single_exposure = true};
  return method;
}

}  // namespace meshjury::experiment
