// Stimulus comparison, modelled on ITU-R BT.500; against the reference, comparison category rating in ITU-T P.910.

#include "experiment/methods/script_builders.h"
#include "experiment/model/method.h"

namespace meshjury::experiment {
namespace {

void set_comparison_defaults(Protocol& protocol) {
  protocol.scale = make_graded_scale(protocol, "comparison_labels", -3);
}

void validate_comparison_protocol(const Protocol& protocol, Diagnostics& diagnostics) {
  if (protocol.scale.low != -protocol.scale.high)
    diagnostics.add_error("/scale", "must be symmetric about 0, such as -3 to 3");
}

std::vector<Unit> make_comparison_units(const Protocol& protocol, const Content& content) {
  return (protocol.presentation.all_pairs ? make_pair_units : make_hidden_reference_units)(protocol, content);
}

Script build_comparison_script(const Protocol& protocol, const Trial& trial) {
  const std::vector<Panel> panels = make_lettered_panels(protocol, trial);
  return {make_show_and_vote_phases(protocol, trial, panels),
          {ResponseKind::grade, protocol.get_word("ask_comparison"), panels}};
}

// The grade rates the second stimulus against the first, so the first gets the negated grade.
std::vector<Score> compute_comparison_scores(const Protocol& protocol, const Trial& trial, const Answer& answer) {
  const Score first{trial.stimuli[0], 0 - *answer.values[0]};
  const Score second{trial.stimuli[1], *answer.values[0]};
  if (protocol.presentation.all_pairs && first.stimulus != second.stimulus) return {first, second};
  return {protocol.stimuli[first.stimulus].is_reference ? second : first};
}

}  // namespace

const Method& get_comparison_method() {
  static const Method method{
      .name = "comparison",
      .title = "Stimulus comparison on a graded scale",
      .view = "votes",
      .traits = {.score_name = "CMOS",
                 .vote_name = "grade of the stimulus against the one that it was compared with",
                 .scale = {{-3, 3}},
                 .vote_source = statistics::VoteSource::graded_pair},
      .instructions = "instructions_comparison",
      .settings = {"scale", "sampling", "sampling.pair_within", "presentation.side_by_side", "presentation.all_pairs",
                   "session.reference_checks"},
      .set_defaults = set_comparison_defaults,
      .validate_protocol = validate_comparison_protocol,
      .make_units = make_comparison_units,
      .build_script = build_comparison_script,
      .compute_scores = compute_comparison_scores,
      .judges_second_against_first = true,
      .recommendation = {.name = itu_bt500_11, .show_s = 10, .max_vote_s = 10, .grade_counts = {7}}};
  return method;
}

}  // namespace meshjury::experiment
