// Double-stimulus impairment scale, modelled on ITU-R BT.500; degradation category rating in ITU-T P.910.

#include "experiment/methods/script_builders.h"
#include "experiment/model/method.h"

namespace meshjury::experiment {
namespace {

void set_dsis_defaults(Protocol& protocol) {
  protocol.scale = make_graded_scale(protocol, "impairment_labels", 1);
  protocol.presentation.show_reference = true;
}

Script build_dsis_script(const Protocol& protocol, const Trial& trial) {
  const std::vector<Panel> panels = make_reference_and_test_panels(protocol);
  return {make_show_and_vote_phases(protocol, trial, panels, protocol.presentation.variant),
          {ResponseKind::grade, protocol.get_word("ask_impairment"), select_judged_panels(protocol, panels)}};
}

}  // namespace

const Method& get_dsis_method() {
  static const Method method{
      .name = "dsis",
      .alias = "dcr",  // P.910's name for it
      .title = "Double-stimulus impairment scale (DSIS, DCR)",
      .view = "votes",
      .traits = {.vote_name = "impairment grade"},
      .instructions = "instructions_dsis",
      .settings = {"scale", "sampling", "presentation.variant", "presentation.side_by_side",
                   "presentation.review_reference", "session.reference_checks"},
      .set_defaults = set_dsis_defaults,
      .make_units = make_version_units,
      .build_script = build_dsis_script,
      .compute_scores = score_last_slot,
      .recommendation = {.name = itu_p910_1999, .show_s = 10, .pair_grey_s = 2, .max_vote_s = 10, .grade_counts = {5}}};
  return method;
}

}  // namespace meshjury::experiment
