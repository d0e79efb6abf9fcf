#pragma once

#include <vector>

#include "experiment/model/input.h"
#include "experiment/simulation/simulation.h"

namespace meshjury::experiment {

/// A simulated observer. Rates with an individual bias and Gaussian noise; chooses and ranks by Thurstone's Case V.
class ModelObserver {
 public:
  ModelObserver(const Protocol& protocol, const GroundTruth& truth, const PanelOptions& panel, bool careless,
                std::uint64_t seed);

  /// Returns the inputs that answer `screen`, without the final Confirm.
  std::vector<Input> generate_answer(const Trial& trial, const TrialScreen& screen);

  /// Simulates a forced choice between two stimuli, without a screen.
  bool prefers_second(std::size_t first, std::size_t second);

  double sample_naming_time_s(const Trial& trial);

 private:
  [[nodiscard]] double get_true_score(const Trial& trial, const Panel& item) const;
  double sample_rating(double score);
  double sample_perceived_jod(double score);
  std::vector<Input> generate_difference_marks(const Trial& trial, const Question& question);
  std::vector<Input> generate_choice(const Trial& trial, const Question& question);
  std::vector<Input> generate_ranking(const Trial& trial, const Question& question);

  const Protocol& protocol_;
  const GroundTruth& truth_;
  Random random_;
  double lapse_rate_;
  double bias_;   // as a fraction of the scale's range
  double noise_;  // in the same unit
  bool lapsing_ = false;
};

}  // namespace meshjury::experiment
