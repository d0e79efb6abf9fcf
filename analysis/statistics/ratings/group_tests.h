#pragma once

// Tests between two independent groups of observers.

#include <cstddef>
#include <span>
#include <vector>

#include "analysis/statistics/basic/descriptive.h"
#include "analysis/statistics/ratings/votes.h"

namespace meshjury::statistics {

struct WelchTest {
  Estimate difference;
  double df = undefined;
  double p = undefined;
};

/// Tests `a` minus `b`. If neither group varies, only the difference is defined.
WelchTest run_welch_test(const Estimate& a, const Estimate& b);

struct OrderTest {
  double pearson = undefined;
  double spearman = undefined;
  double p = undefined;
};

/// Correlates two groups' means of the stimuli that both rated. Each element of `a` and `b` is one observer's votes.
/// `p` is the fraction of assignments of the observers to the groups whose Spearman correlation is at most the
/// observed one. It is exact up to 2,000 assignments, and is otherwise estimated from that many, with a fixed seed.
OrderTest run_order_test(std::span<const std::vector<Vote>> a, std::span<const std::vector<Vote>> b,
                         std::size_t stimulus_count);

}  // namespace meshjury::statistics
