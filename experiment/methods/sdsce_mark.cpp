// What many papers call SDSCE: the pair side by side, and one final mark instead of a trace.

#include "experiment/methods/script_builders.h"
#include "experiment/model/method.h"

namespace meshjury::experiment {
namespace {

void set_sdsce_mark_defaults(Protocol& protocol) {
  protocol.scale = make_continuous_scale(protocol, "fidelity_labels");
  protocol.presentation.show_reference = true;
  protocol.presentation.side_by_side = true;
}

Script build_sdsce_mark_script(const Protocol& protocol, const Trial& trial) {
  const std::vector<Panel> panels = make_reference_and_test_panels(protocol);
  return {make_show_and_vote_phases(protocol, trial, panels),
          {ResponseKind::marks, protocol.get_word("ask_fidelity"), select_judged_panels(protocol, panels)}};
}

}  // namespace

const Method& get_sdsce_mark_method() {
  static const Method method{
      .name = "sdsce-mark",
      .title = "Simultaneous double stimulus with one final mark",
      .response = ResponseKind::marks,
      .view = "votes",
      .traits = {.vote_name = "mark for fidelity to the reference", .scale = {{0, 100}}},
      .instructions = "instructions_sdsce_mark",
      .settings = {"scale", "sampling", "presentation.review_reference", "session.reference_checks"},
      .set_defaults = set_sdsce_mark_defaults,
      .make_units = make_version_units,
      .build_script = build_sdsce_mark_script,
      .compute_scores = score_last_slot,
      .recommendation = {.name = itu_bt500_11,
                         .inherent_departure = "one final mark for each trial",
                         .inherent_rule = "a continuous trace"}};
  return method;
}

}  // namespace meshjury::experiment
