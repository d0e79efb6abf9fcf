// Measures the just-noticeable level: the observer selects which of two stimuli differs from the reference, and the
// level adapts to the answers.

#include <format>
#include <set>

#include "core/shortest_number.h"
#include "experiment/methods/next_trial.h"
#include "experiment/methods/script_builders.h"
#include "experiment/model/method.h"

namespace meshjury::experiment {

const Method& get_forced_choice_method();  // forced_choice.cpp

namespace {

void set_threshold_defaults(Protocol& protocol) {
  protocol.presentation.show_reference = true;
  protocol.presentation.side_by_side = true;
  protocol.timing.grey_s = 2;
  protocol.sampling.type = Sampling::Type::adaptive;
  std::set<std::string> numeric_factors;
  for (const Stimulus& stimulus : protocol.stimuli) {
    for (const auto& [name, value] : stimulus.factors) {
      if (std::holds_alternative<double>(value)) numeric_factors.insert(name);
    }
  }
  if (numeric_factors.size() == 1) protocol.threshold.factor = *numeric_factors.begin();
}

void validate_threshold_protocol(const Protocol& protocol, Diagnostics& diagnostics) {
  const std::string& factor = protocol.threshold.factor;
  if (factor.empty()) {
    return diagnostics.add_error("/threshold/factor",
                                 "name the numeric factor that gives each stimulus's level, or give one "
                                 "distortion a list of levels");
  }
  for (const Content& content : protocol.contents) {
    std::set<double> levels;
    for (const std::size_t version : content.versions) {
      const Stimulus& stimulus = protocol.stimuli[version];
      const std::optional<double> level = get_threshold_level(protocol, stimulus);
      if (!level || *level <= 0) {
        diagnostics.add_error("/contents",
                              std::format("'{}' needs a number above 0 for the factor '{}'", stimulus.id, factor));
      } else if (!levels.insert(*level).second) {
        diagnostics.add_error(
            "/contents", std::format("'{}' has two stimuli with {} {}", content.id, factor, format_shortest(*level)));
      }
    }
    if (content.versions.size() < 3 && !content.is_training) {
      diagnostics.add_error("/contents", std::format("'{}' needs at least 3 levels for a threshold", content.id));
    }
  }
}

Script build_threshold_script(const Protocol& protocol, const Trial& trial) {
  Script script = get_forced_choice_method().build_script(protocol, trial);
  script.question.prompt = protocol.get_word("ask_different");
  return script;
}

std::vector<Score> compute_threshold_scores(const Protocol& protocol, const Trial& trial, const Answer& answer) {
  const std::size_t correct_item = protocol.stimuli[trial.stimuli[1]].is_reference ? 1 : 0;
  return {{trial.stimuli[1 + correct_item], *answer.values[0] == static_cast<double>(correct_item) ? 1.0 : 0.0}};
}

Unit choose_threshold_unit(const Protocol& protocol, const Content& content, std::span<const PastTrial> past_trials,
                           bool swap, Random& random) {
  Unit unit = choose_next_threshold_level(protocol, content, past_trials, random);
  unit.insert(swap ? unit.end() : unit.begin(), content.reference);
  return unit;
}

}  // namespace

const Method& get_threshold_method() {
  static const Method method{.name = "threshold",
                             .title = "Visibility threshold",
                             .response = ResponseKind::choice,
                             .view = "thresholds",
                             .traits = {.kind = statistics::AnalysisKind::thresholds},
                             .instructions = "instructions_threshold",
                             .settings = {"threshold", "presentation.side_by_side", "presentation.review_reference"},
                             .set_defaults = set_threshold_defaults,
                             .validate_protocol = validate_threshold_protocol,
                             .make_units = make_hidden_reference_units,
                             .build_script = build_threshold_script,
                             .compute_scores = compute_threshold_scores,
                             .choose_next_unit = choose_threshold_unit};
  return method;
}

}  // namespace meshjury::experiment
