#pragma once

// Stimulus and observer indices are those of the whole study, across contents. `checks` is empty or has one entry per
// observer. The cost is at most 30 scale fits.

#include <cstddef>
#include <span>
#include <vector>

#include "analysis/statistics/choices/paired.h"
#include "analysis/statistics/choices/ranked.h"
#include "analysis/statistics/screening/verdict.h"

namespace meshjury::statistics {

/// Rejects observers whose choices are at least 50 times as likely from a random voter as from an attentive one, under
/// a scale fitted without them, and those who chose one side in all of 20 or more trials while the panel chose both.
std::vector<ScreeningVerdict> screen_choices(std::size_t stimulus_count, std::size_t observer_count,
                                             std::span<const PairedTrial> trials,
                                             std::span<const CheckTally> checks = {});

/// Applies the likelihood ratio test of `screen_choices` to the implied pairs, weighted for their dependence.
std::vector<ScreeningVerdict> screen_rankings(std::size_t stimulus_count, std::size_t observer_count,
                                              std::span<const RankedTrial> trials,
                                              std::span<const CheckTally> checks = {});

}  // namespace meshjury::statistics
