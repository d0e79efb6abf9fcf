#pragma once

#include <string_view>
#include <vector>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/tables/table.h"

namespace meshjury::results {

using statistics::Estimate;
using statistics::undefined;

struct Analysis;
struct Options;

struct NamingCounts {
  std::size_t trial_count = 0;
  std::size_t error_count = 0;  ///< wrong names and trials without an answer
  Estimate error_rate;          ///< from 0 to 1, with Wilson's interval
  double median_s = undefined;  ///< of the correct answers
};

/// The score is the mean time of the correct answers, in seconds.
struct NamingDetails {
  static constexpr std::string_view kind_name = "naming";

  std::vector<NamingCounts> stimuli;              ///< parallel to Analysis::stimuli
  std::vector<NamingCounts> observers;            ///< parallel to Analysis::observers
  std::vector<std::vector<NamingCounts>> groups;  ///< parallel to Analysis::groupings and their groups
};

void analyze_naming(const tables::Table& table, const Options& options, Analysis& analysis);

}  // namespace meshjury::results
