#pragma once

// A lapse is an answer given at random. A single lapse on a distant pair shrinks the entire scale.

#include <cstddef>
#include <span>
#include <vector>

#include "analysis/statistics/choices/paired.h"

namespace meshjury::statistics {

struct LapseFit {
  double rate = 0;
  std::vector<std::vector<double>> scores;  ///< for each panel
  double objective = 0;                     ///< -2 log posterior, up to a constant
  double log_precision = 0;  ///< the log determinant of the scores' precision matrix, approximated by its diagonal
};

/// Compares the model with the most likely lapse rate to the model without lapses, both under `make_lapse_model_prior`.
struct LapseEvidence {
  double rate = 0;
  bool significant = false;  ///< at p < 0.001, by the likelihood ratio
  double shift = 0;          ///< if significant, the RMS change of the scores, in standard errors

  bool is_suggestive = false;  ///< at p < 0.05
  std::vector<LapseFit> fits;  ///< by increasing rate, from 0 to the last that is plausible
};

/// Estimates one lapse rate that is common to all `panels` of a study.
LapseEvidence estimate_lapse_rate(std::span<const PairedPanel> panels, ChoiceModel model);

/// Returns the scores of panel `panel_index` at each plausible lapse rate, relative to those at `fitted_rate` (0 or
/// `evidence.rate`), with the rate's posterior probability. Empty if `evidence` holds no fits.
ModelUncertainty get_lapse_uncertainty(const LapseEvidence& evidence, std::size_t panel_index, double fitted_rate);

}  // namespace meshjury::statistics
