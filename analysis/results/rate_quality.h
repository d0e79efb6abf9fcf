#pragma once

// Quality as a function of rate: one curve for each content and codec, and the Bjontegaard deltas between the codecs.

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analysis/results/analysis.h"
#include "analysis/results/validation.h"
#include "analysis/statistics/rate_quality/bd_summary.h"
#include "analysis/tables/table.h"
#include "core/context.h"

namespace meshjury::results {

struct RateOptions {
  std::string column;        ///< a column of the responses or of a table of metrics, or a factor of the protocol
  std::string curve_factor;  ///< the factor whose levels are the curves; chosen by rule if empty
  std::string anchor;        ///< the level that the others are compared with; chosen by rule if empty
};

inline constexpr Setting rate_setting{"rate"};
inline constexpr Setting curves_setting{"curves"};
inline constexpr Setting anchor_setting{"anchor"};

struct StimulusRates {
  std::string unit;                                              ///< "bytes", or the name of the column
  std::string source;                                            ///< completes the sentence "The rate is ..."
  std::map<std::pair<std::string, std::string>, double> values;  ///< by content and stimulus id; all positive
};

/// Removes the column or factor `name` from `table` and `options`, and returns its values. Returns nullopt if there is
/// none. Throws InputError if a value is negative or not a number, or if a stimulus has two values.
std::optional<StimulusRates> extract_rate_column(tables::Table& table, Options& options, const std::string& name);

/// As extract_rate_column, for a metric of `input`.
std::optional<StimulusRates> extract_rate_metric(ValidationInput& input, const std::string& name);

struct CurveComparison {
  std::string measure;  ///< the name of the score or of a metric
  bool is_metric = false;
  std::size_t test = 0;           ///< index into RateQuality::curve_names
  statistics::BdSummary summary;  ///< its contents are parallel to RateQuality::contents
};

/// Indices into Analysis::stimuli with their rates, in ascending order of rate.
using RateCurve = std::vector<statistics::RateStimulus>;

struct RateQuality {
  std::string unit;
  std::string source;
  std::string curve_factor;              ///< empty if all stimuli of a content form one curve
  std::vector<std::string> curve_names;  ///< the levels of `curve_factor`, or one empty name
  std::size_t anchor = 0;                ///< index into `curve_names`
  std::vector<std::string> contents;
  std::vector<std::vector<RateCurve>> curves;  ///< [content][curve]
  std::vector<CurveComparison> comparisons;    ///< those of the scores come first
  std::size_t resample_count = 0;              ///< 0 if the observers were not resampled
  std::vector<std::string> notes;              ///< complete sentences
};

/// The rows of `input` must be parallel to `analysis.stimuli`. Throws InputError if `options` names an unknown factor
/// or level.
RateQuality analyze_rate_quality(const Analysis& analysis, const ValidationInput& input, const StimulusRates& rates,
                                 const RateOptions& options, std::uint64_t seed, const Context& context);

}  // namespace meshjury::results
