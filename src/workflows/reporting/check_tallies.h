#pragma once

#include <map>
#include <string>

#include "analysis/statistics/screening/verdict.h"
#include "experiment/model/protocol.h"
#include "experiment/storage/database.h"

namespace meshjury::reporting {

/// Returns each observer's number of check trials that have an expected response, and of failures among them. Only
/// ratings, choices and rankings have such trials.
std::map<std::string, statistics::CheckTally> tally_check_trials(const experiment::Database& database,
                                                                 const experiment::Protocol& protocol);

}  // namespace meshjury::reporting
