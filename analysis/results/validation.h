#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "analysis/statistics/validation/krasula.h"
#include "analysis/statistics/validation/mapping.h"
#include "analysis/statistics/validation/pan_model.h"
#include "analysis/statistics/validation/prediction_errors.h"
#include "core/context.h"

namespace meshjury::results {

// Throughout, a number that is unknown or undefined is NaN.

struct ValidationRow {
  std::string stimulus;
  std::string content;
  bool is_reference = false;
  double score = 0;
  double ci95 = std::numeric_limits<double>::quiet_NaN();  ///< half-width
  double sd = std::numeric_limits<double>::quiet_NaN();    ///< of the votes
  double n = std::numeric_limits<double>::quiet_NaN();     ///< number of votes
  std::vector<std::string> levels;                         ///< one per factor; empty text where there is none
  std::vector<double> values;                              ///< one per metric
  std::string file;                                        ///< the stimulus's mesh, if known
  std::string part;                                        ///< of a content whose design is disconnected
};

struct ValidationInput {
  std::vector<std::string> metrics;
  std::vector<std::string> factors;
  std::vector<ValidationRow> rows;

  /// False for scores from choices and rankings. They are then measured from each content's reference row, and if a
  /// content has none, contents are not pooled.
  bool common_origin = true;

  /// The factors for Pan's model. If empty: those with "geometry" and "texture" in their names, or keep and scale.
  std::string geometry_factor, texture_factor;
  bool higher_is_better = true;
  bool simulated = false;
  std::string score_label = "the scores";  ///< with their range and direction, where those are known

  /// Krasula's analysis is skipped if there are more pairs of rows than this.
  std::size_t max_pair_count = 1'000'000;
  std::vector<std::string> notes;  ///< from reading and joining; they become Validation::notes
};

inline constexpr Setting most_pairs_setting{"most_pairs"};

struct MetricFit {
  statistics::Mapping mapping;  ///< call it to draw the curve
  statistics::PredictionErrors errors;
};

struct MetricAgreement {
  std::string metric;
  std::size_t n = 0;  ///< rows with a finite value
  double pearson = 0, spearman = 0, kendall = 0;
  std::vector<MetricFit> fits;  ///< only kinds with fewer parameters than rows; empty for a group of under 12 rows

  /// Returns the fit of `kind`, or null if there is none.
  [[nodiscard]] const MetricFit* find_fit(statistics::MappingKind kind) const;

  /// Returns whichever of the 4-parameter logistic and the monotone cubic has the lower RMSE, or null if there is
  /// neither.
  [[nodiscard]] const MetricFit* find_best_monotone_fit() const;
};

/// A comparison of two metrics on the rows that have both.
struct MetricDifference {
  std::string a, b;
  std::size_t n = 0;
  statistics::PredictionDifference test;  ///< each metric mapped by the kind of its find_best_monotone_fit()
  double p_holm = std::numeric_limits<double>::quiet_NaN();  ///< test.zou_p, adjusted over all pairs of metrics

  [[nodiscard]] bool is_significant() const { return p_holm < 0.05; }
};

/// The rows of one content, or of one level of a factor.
struct ValidationGroup {
  std::string factor;  ///< empty for a content
  std::string name;
  std::vector<MetricAgreement> metrics;
};

struct PanFit {
  std::string geometry_factor, texture_factor;
  statistics::PanModel model;
  statistics::PredictionErrors errors;
  std::vector<double> geometry, texture, scores;  ///< the rows fitted, their levels scaled to [0, 1]
};

struct Validation {
  ValidationInput input;  ///< as analysed: the points of a scatter plot

  /// False if the contents' scores share no origin. Then `metrics` holds the means of the contents' correlations and
  /// no fits, `differences` and `per_factor` are empty, and Krasula's pairs stay within a content.
  bool pooled = true;

  std::vector<MetricAgreement> metrics;  ///< in the order of input.metrics, as in each group
  std::vector<MetricDifference> differences;
  std::optional<statistics::KrasulaAnalysis> krasula;  ///< needs sd and n, or ci95
  std::vector<std::string> krasula_metrics;            ///< the names of krasula->metrics
  std::vector<ValidationGroup> per_content;
  std::vector<ValidationGroup> per_factor;
  std::optional<PanFit> pan;
  std::vector<std::string> notes;  ///< complete sentences that are shown with the results
};

/// Rows without a finite score are left out. Distances should already be divided by the reference's box diagonal.
Validation validate_metrics(ValidationInput input, const Context& context);

}  // namespace meshjury::results
