// Absolute category rating, without and with hidden references, modelled on ITU-T P.910.

#include "experiment/methods/script_builders.h"
#include "experiment/model/method.h"

namespace meshjury::experiment {
namespace {

void set_acr_defaults(Protocol& protocol) { protocol.scale = make_graded_scale(protocol, "quality_labels", 1); }

Script build_acr_script(const Protocol& protocol, const Trial& trial) {
  const std::vector<Panel> panels(1);
  return {make_show_and_vote_phases(protocol, trial, panels),
          {ResponseKind::grade, protocol.get_word("ask_quality"), panels}};
}

}  // namespace

const Method& get_acr_method() {
  static const Method method{
      .name = "acr",
      .title = "Absolute category rating (ACR)",
      .view = "votes",
      .instructions = "instructions_acr",
      .settings = {"scale", "sampling", "session.reference_checks"},
      .set_defaults = set_acr_defaults,
      .make_units = make_version_units,
      .build_script = build_acr_script,
      .compute_scores = score_last_slot,
      .recommendation = {.name = itu_p910_1999, .show_s = 10, .max_vote_s = 10, .grade_counts = {5, 9, 11}}};
  return method;
}

const Method& get_acr_hr_method() {
  static const Method method = [] {
    Method hidden = get_acr_method();
    hidden.name = "acr-hr";
    hidden.title = "Absolute category rating with hidden reference (ACR-HR)";
    hidden.make_units = make_competitor_units;
    hidden.rates_every_reference = true;
    return hidden;
  }();
  return method;
}

}  // namespace meshjury::experiment
