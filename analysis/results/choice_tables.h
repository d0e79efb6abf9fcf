#pragma once

#include <string>
#include <vector>

#include "analysis/results/choices.h"
#include "analysis/results/rankings.h"
#include "analysis/results/thresholds.h"
#include "analysis/tables/table.h"

namespace meshjury::results {

// The readers throw InputError naming any cell that they cannot parse, and add a note about blank answers.
// docs/choices.md lists the columns.

bool has_choices(const tables::Table& table);
bool has_rankings(const tables::Table& table);
bool has_thresholds(const tables::Table& table);

std::vector<Choice> read_choices(const tables::Table& table, std::vector<std::string>& notes);
std::vector<Ranking> read_rankings(const tables::Table& table, std::vector<std::string>& notes);
std::vector<ThresholdTrial> read_thresholds(const tables::Table& table, std::vector<std::string>& notes);

}  // namespace meshjury::results
