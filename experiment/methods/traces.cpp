// Continuous evaluation, modelled on ITU-R BT.500: SDSCE beside the reference, and SSCQE without it.

#include <format>

#include "core/shortest_number.h"
#include "experiment/methods/script_builders.h"
#include "experiment/model/method.h"

namespace meshjury::experiment {
namespace {

void validate_trace_protocol(const Protocol& protocol, Diagnostics& diagnostics) {
  if (protocol.timing.show_s < 20) {
    diagnostics.add_error(
        "/timing/show_s",
        std::format("{} s is too short for a trace: its analysis drops the first 10 s and needs 10 s more. "
                    "Give 20 or more, or use the method \"sdsce-mark\" for one final mark",
                    format_shortest(protocol.timing.show_s)));
  }
  if (protocol.timing.timeout_s)
    diagnostics.add_error("/timing/timeout_s", "does not apply: a trace ends with its showing");
  if (protocol.timing.min_view_s > 0)
    diagnostics.add_error("/timing/min_view_s", "does not apply: a trace runs to its end");
}

Script build_trace_script(const Protocol& protocol, const Trial& /*trial*/) {
  const bool paired = protocol.presentation.show_reference;
  const std::vector<Panel> panels = paired ? make_reference_and_test_panels(protocol) : std::vector<Panel>(1);
  const Phase showing{.name = "show",
                      .duration_s = protocol.timing.show_s,
                      .panels = panels,
                      .input_mode = Phase::InputMode::may_answer};
  return {{make_grey_interval(protocol), showing},
          {ResponseKind::trace, protocol.get_word(paired ? "ask_fidelity" : "ask_quality"),
           select_judged_panels(protocol, panels)}};
}

void set_sscqe_defaults(Protocol& protocol) {
  protocol.scale = make_continuous_scale(protocol, "quality_labels");
  protocol.timing.show_s = 60;
}

void set_sdsce_defaults(Protocol& protocol) {
  set_sscqe_defaults(protocol);
  protocol.scale = make_continuous_scale(protocol, "fidelity_labels");
  protocol.presentation.show_reference = true;
  protocol.presentation.side_by_side = true;
}

}  // namespace

const Method& get_sdsce_method() {
  static const Method method{
      .name = "sdsce",
      .title = "Simultaneous double stimulus for continuous evaluation (SDSCE)",
      .response = ResponseKind::trace,
      .view = "traces",
      .traits = {.kind = statistics::AnalysisKind::traces, .score_name = "Fidelity", .scale = {{0, 100}}},
      .instructions = "instructions_sdsce",
      .settings = {"scale", "sampling", "session.reference_checks"},
      .set_defaults = set_sdsce_defaults,
      .validate_protocol = validate_trace_protocol,
      .make_units = make_version_units,
      .build_script = build_trace_script,
      .recommendation = {.name = itu_bt500_11}};
  return method;
}

const Method& get_sscqe_method() {
  static const Method method = [] {
    Method single = get_sdsce_method();
    single.name = "sscqe";
    single.title = "Single-stimulus continuous quality evaluation (SSCQE)";
    single.traits.score_name = "Quality";
    single.instructions = "instructions_sscqe";
    single.set_defaults = set_sscqe_defaults;
    single.recommendation.min_show_s = 300;
    return single;
  }();
  return method;
}

}  // namespace meshjury::experiment
