#pragma once

#include <optional>
#include <vector>

#include "experiment/model/screen.h"

namespace meshjury::experiment {

/// The playback position and selected view within a trial.
struct PlaybackState {
  std::size_t phase = 0;
  double motion_s = 0;  ///< since the phase's onset
  std::optional<std::size_t> selected_view;
};

/// Returns the images, views and question that `script` shows at `playback`. The screen's other fields keep their
/// defaults.
TrialScreen make_trial_screen(const Protocol& protocol, const Trial& trial, const Script& script,
                              const PlaybackState& playback, const Answer& answer);

/// Returns whether `screen` is an enlarged tile or a review, which the observer must close before confirming.
bool is_closable_view(const Protocol& protocol, const TrialScreen& screen);

/// Every mesh that the given stimuli of a content can show, and its reference.
std::vector<MeshId> list_stimulus_meshes(const Protocol& protocol, std::size_t content,
                                         const std::vector<std::size_t>& stimuli);

}  // namespace meshjury::experiment
