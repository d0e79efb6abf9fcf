#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/statistics/adaptive/psychometric.h"

namespace meshjury::results {

struct ThresholdTrial {
  std::string observer, content;
  double level = 0;  ///< positive
  bool correct = false;
  bool higher_is_worse = true;  ///< false for such levels as bits; the same throughout a content
};

struct LevelResponseCounts {
  double level = 0;
  std::size_t trial_count = 0, correct_count = 0;
};

/// The level that is distinguished from the reference in 75% of trials. `level` and its interval are NaN if the
/// threshold is not within the levels shown, and `remark` then gives the reason.
struct Threshold {
  std::string content;
  std::string observer;  ///< empty for the panel's threshold
  std::size_t trial_count = 0;
  double level = 0, ci95_low = 0, ci95_high = 0;
  std::string remark;
  statistics::Weibull curve;  ///< P(correct) is curve(log10(level)): draw it on a logarithmic axis
  std::vector<LevelResponseCounts> level_counts;
  std::vector<ThresholdTrial> track;  ///< an observer's trials in order; empty for the panel
};

struct ThresholdResults {
  static constexpr std::string_view kind_name = "thresholds";

  std::string formula;                  ///< a sentence
  std::vector<Threshold> contents;      ///< the panel's threshold for each content
  std::vector<Threshold> per_observer;  ///< for each content and observer
  std::vector<std::string> notes;
};

ThresholdResults analyze_thresholds(const std::vector<ThresholdTrial>& trials);

}  // namespace meshjury::results
