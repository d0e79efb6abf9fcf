#pragma once

#include "analysis/results/analysis.h"
#include "src/cli/commands/command_line.h"

namespace meshjury::cli {

/// Adds the options for the model, the screening and the reference.
void add_scoring_options(CommandLine& line, results::Options& options);

/// Adds the options that say how tables are read.
void add_reading_options(CommandLine& line, tables::ReadOptions& reading);

void add_encoding_option(CommandLine& line, std::string& encoding);

}  // namespace meshjury::cli
