#pragma once

// The exclusion of observers, and the comparison of groups of observers.

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/statistics/basic/descriptive.h"
#include "core/setting.h"

namespace meshjury::results {

struct Analysis;

/// A text, such as a reason or a questionnaire answer, for each observer id.
using TextByObserver = std::map<std::string, std::string>;

struct ObserverOptions {
  std::vector<std::string> excluded_ids;  ///< excluded from this analysis only
  std::string group_field;                ///< a questionnaire field or a column; empty for no comparison

  // A database states these two, and a table has columns for them.
  TextByObserver stored_exclusions;
  std::optional<TextByObserver> group_answers;
};

inline constexpr Setting exclude_setting{"exclude"};
inline constexpr Setting group_by_setting{"group_by"};

inline constexpr std::size_t min_tested_group_size = 3;
inline constexpr std::size_t min_published_group_size = 5;

struct ObserverGroup {
  std::string name;
  std::size_t observer_count = 0;  ///< after screening
  statistics::Estimate mean;       ///< of the observers' mean votes; undefined for a group that is not tested
};

struct ObserverGroupPair {
  std::size_t a = 0;  ///< indices into ObserverGroups::groups
  std::size_t b = 0;
  statistics::Estimate difference;  ///< a minus b, with Welch's interval
  double df = statistics::undefined;
  double p = statistics::undefined;
  double p_holm = statistics::undefined;
  double pearson = statistics::undefined;  ///< between the two groups' means of the stimuli
  double spearman = statistics::undefined;
  double order_p = statistics::undefined;
  double order_p_holm = statistics::undefined;
};

struct ObserverGroups {
  std::string field;
  std::vector<ObserverGroup> groups;
  std::vector<ObserverGroupPair> pairs;
  std::vector<std::string> notes;  ///< sentences that name no observer and no group
};

/// Compares the groups that `answers` define among the observers whom screening kept. `analysis` must be of ratings.
ObserverGroups compare_observer_groups(const Analysis& analysis, const std::string& field,
                                       const TextByObserver& answers);

}  // namespace meshjury::results
