// Double-stimulus continuous quality scale, modelled on ITU-R BT.500.

#include "experiment/methods/script_builders.h"
#include "experiment/model/method.h"

namespace meshjury::experiment {
namespace {

void set_dscqs_defaults(Protocol& protocol) {
  protocol.scale = make_continuous_scale(protocol, "quality_labels");
  protocol.presentation.variant = 2;
  protocol.presentation.run_count = 2;
}

void validate_dscqs_protocol(const Protocol& protocol, Diagnostics& diagnostics) {
  if (protocol.presentation.variant == 2) return;
  warn_unused_show_duration(protocol, diagnostics);
  if (protocol.presentation.run_count != 2) diagnostics.add_error("/presentation/runs", "applies to variant 2 only");
}

Script build_dscqs_script(const Protocol& protocol, const Trial& trial) {
  const std::vector<Panel> panels = make_lettered_panels(protocol, trial);
  Script script{.question = {ResponseKind::marks, protocol.get_word("ask_marks"), panels}};
  if (protocol.presentation.variant == 1) {
    script.phases = {make_grey_interval(protocol),
                     {.name = "flip",
                      .panels = panels,
                      .input_mode = Phase::InputMode::may_confirm,
                      .display = Phase::Display::one_at_a_time}};
    return script;
  }
  const int run_count = protocol.presentation.run_count;
  script.phases = make_show_and_vote_phases(protocol, trial, panels, run_count);
  // Marking begins with the second of two runs, or the fourth of five, and always after both have been seen.
  constexpr std::size_t phases_per_run = 4;
  const auto view_only_run_count = static_cast<std::size_t>((run_count + 1) / 2);
  for (std::size_t i = view_only_run_count * phases_per_run + 1; i + 1 < script.phases.size(); ++i) {
    script.phases[i].input_mode = Phase::InputMode::may_answer;
  }
  return script;
}

std::vector<Score> compute_dscqs_scores(const Protocol& protocol, const Trial& trial, const Answer& answer) {
  const std::size_t test = protocol.stimuli[trial.stimuli[0]].is_reference ? 1 : 0;
  return {{trial.stimuli[test], *answer.values[1 - test] - *answer.values[test]}};
}

}  // namespace

const Method& get_dscqs_method() {
  static const Method method{
      .name = "dscqs",
      .title = "Double-stimulus continuous quality scale (DSCQS)",
      .response = ResponseKind::marks,
      .view = "votes",
      .traits = {.score_name = "DSCQS difference",
                 .vote_name = "(mark for the reference - mark for the stimulus)",
                 .scale = {{-100, 100}},
                 .vote_source = statistics::VoteSource::mark_difference,
                 .correlation_cap = 0.85},
      .higher_is_better = false,
      .instructions = "instructions_dscqs",
      .settings = {"scale", "sampling", "presentation.variant", "presentation.runs", "session.reference_checks"},
      .set_defaults = set_dscqs_defaults,
      .validate_protocol = validate_dscqs_protocol,
      .make_units = make_hidden_reference_units,
      .build_script = build_dscqs_script,
      .compute_scores = compute_dscqs_scores,
      .recommendation = {.name = itu_bt500_11, .show_s = 10, .max_vote_s = unspecified_time_limit, .run_count = 2}};
  return method;
}

}  // namespace meshjury::experiment
