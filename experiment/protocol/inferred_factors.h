#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "experiment/model/protocol.h"
#include "experiment/protocol/levels.h"

namespace meshjury::experiment {

/// Stimuli with the same factors are pooled as one condition. If the researcher gave no factors, every parameter that
/// distinguishes two instances of a distortion therefore becomes a factor.
class FactorInference {
 public:
  /// Returns the factors that follow from `stimulus` alone. `explicit_factors` is the researcher's JSON object, and
  /// `types` names the stimulus's distortions.
  std::map<std::string, Cell> infer_factors(std::size_t stimulus, const std::string& types, const Level& level,
                                            const Json& explicit_factors);

  /// Adds as factors the settings that differ between the stimuli passed to infer_factors() so far.
  void add_distinguishing_settings(std::vector<Stimulus>& stimuli) const;

 private:
  struct Case {
    std::size_t stimulus = 0;
    std::map<std::string, Cell> settings;
  };

  std::map<std::string, std::vector<Case>> undescribed_;  ///< keyed by distortion types
};

}  // namespace meshjury::experiment
