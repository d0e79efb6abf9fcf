#pragma once

#include <vector>

#include "analysis/results/analysis.h"
#include "analysis/tables/labels.h"

namespace meshjury::results {

/// Returns the stimuli with their factors, from the protocol or else from the table: columns factor_NAME with
/// `stimulus`, or a_factor_NAME and b_factor_NAME with a pair, or those of read_paired_column_factors().
std::vector<KnownStimulus> read_stimulus_factors(const tables::Table& table, const Options& options);

std::vector<KnownStimulus> convert_to_known_stimuli(const tables::Labels& labels);

/// Returns the stimuli of a table of choices with the factors that its other columns give: pairs such as codec_a and
/// codec_b, and single columns that are named factor_NAME or are part of both ids. Columns that vary within a stimulus
/// are omitted, as are pairs whose values rarely recur, such as file names and metrics.
std::vector<KnownStimulus> read_paired_column_factors(const tables::Table& table);

/// Gives each stimulus of the analysis its levels.
void attach_factors(const std::vector<KnownStimulus>& known, Analysis& analysis);

}  // namespace meshjury::results
