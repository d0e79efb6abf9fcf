#pragma once

// A series is all values of one supposed observer or stimulus: a column or a row of a wide table. These checks compare
// each series with the others, to find those that hold no votes.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "analysis/statistics/ratings/votes.h"

namespace meshjury::tables {

struct SeriesSet {
  std::span<const statistics::Vote> votes;
  bool is_by_observer = true;        ///< false if each series is a stimulus
  std::vector<std::string> names;    ///< by series index
  std::vector<std::uint32_t> order;  ///< the series indices in the table's order
  std::vector<bool> is_numbered;     ///< by series index: named like most others, as user1, user2 and so on
  std::size_t position_count = 0;    ///< the number of stimuli in a set by observer, and vice versa

  [[nodiscard]] std::uint32_t get_series(const statistics::Vote& vote) const {
    return is_by_observer ? vote.observer : vote.stimulus;
  }
  [[nodiscard]] std::uint32_t get_position(const statistics::Vote& vote) const {
    return is_by_observer ? vote.stimulus : vote.observer;
  }
};

struct SeriesFinding {
  std::uint32_t series = 0;
  std::string reason;       ///< a predicate, such as "equals the mean of the others"
  bool is_certain = false;  ///< false if the series could also be votes
  bool is_summary = false;
};

/// Finds series that equal a statistic of the others, up to rounding.
std::vector<SeriesFinding> find_summary_series(const SeriesSet& set);

/// Finds series whose range or resolution differs from that of the others.
std::vector<SeriesFinding> find_foreign_series(const SeriesSet& set);

}  // namespace meshjury::tables
