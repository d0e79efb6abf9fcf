#pragma once

#include <limits>
#include <string>
#include <vector>

#include "experiment/model/protocol.h"

namespace meshjury::experiment {

enum class ResponseKind { grade, marks, trace, choice, order, name };

inline bool has_scale(ResponseKind kind) {
  return kind == ResponseKind::grade || kind == ResponseKind::marks || kind == ResponseKind::trace;
}

/// A slot of the trial, with the label that the observer sees.
struct Panel {
  std::size_t slot = 0;
  std::string label;
};

struct Question {
  ResponseKind kind = ResponseKind::grade;
  std::string prompt;
  std::vector<Panel> items;  ///< the panels that are marked, chosen between or ranked
};

inline constexpr double until_answered = std::numeric_limits<double>::infinity();

struct Phase {
  enum class Display {
    simultaneous,
    one_at_a_time,  ///< the observer switches between the panels
    tiles,          ///< reduced size; the observer can enlarge one beside the reference
    fixation
  };
  enum class InputMode { none, may_answer, may_confirm };

  std::string name;
  double duration_s = until_answered;
  std::vector<Panel> panels;  ///< left to right; none for a grey interval
  InputMode input_mode = InputMode::none;
  Display display = Display::simultaneous;
  /// If true, Confirm ends only this phase, and its time is the reaction time.
  bool ends_on_key = false;
  /// For one_at_a_time: how long each panel must be seen before it can be marked.
  double min_first_view_s = 0;
};

/// The phases and question of one trial. The first phase is always a grey interval.
struct Script {
  std::vector<Phase> phases;
  Question question;
};

}  // namespace meshjury::experiment
