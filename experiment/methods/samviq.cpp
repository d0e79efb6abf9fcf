// Subjective assessment methodology for video quality, modelled on ITU-R BT.1788.

#include "experiment/methods/script_builders.h"
#include "experiment/model/method.h"

namespace meshjury::experiment {
namespace {

void set_samviq_defaults(Protocol& protocol) {
  protocol.scale = make_continuous_scale(protocol, "quality_labels");
  protocol.presentation.show_reference = true;
}

std::vector<Unit> make_samviq_units(const Protocol& protocol, const Content& content) {
  return partition_into_screens(protocol, content,
                                static_cast<std::size_t>(protocol.presentation.items_per_screen.value_or(10)));
}

Script build_samviq_script(const Protocol& protocol, const Trial& trial) {
  const std::vector<Panel> panels = make_lettered_panels(protocol, trial);
  const Phase browsing{.name = "browse",
                       .panels = panels,
                       .input_mode = Phase::InputMode::may_confirm,
                       .display = Phase::Display::one_at_a_time,
                       .min_first_view_s = protocol.timing.show_s};
  return {{make_grey_interval(protocol), browsing},
          {ResponseKind::marks, protocol.get_word("ask_marks"), select_judged_panels(protocol, panels)}};
}

std::vector<Score> compute_samviq_scores(const Protocol& /*protocol*/, const Trial& trial, const Answer& answer) {
  std::vector<Score> scores;
  scores.reserve(answer.values.size());
  for (std::size_t i = 0; i < answer.values.size(); ++i) scores.push_back({trial.stimuli[i + 1], *answer.values[i]});
  return scores;
}

}  // namespace

const Method& get_samviq_method() {
  static const Method method{.name = "samviq",
                             .title = "Subjective assessment methodology for video quality (SAMVIQ)",
                             .response = ResponseKind::marks,
                             .view = "votes",
                             .traits = {.scale = {{0, 100}}, .correlation_cap = 0.85},
                             .instructions = "instructions_samviq",
                             .settings = {"scale", "sampling", "presentation.items_per_screen"},
                             .set_defaults = set_samviq_defaults,
                             .make_units = make_samviq_units,
                             .build_script = build_samviq_script,
                             .compute_scores = compute_samviq_scores,
                             .recommendation = {.name = itu_p910_2023}};
  return method;
}

}  // namespace meshjury::experiment
