#pragma once

#include <string>
#include <vector>

#include "analysis/report/page/page.h"
#include "experiment/storage/database.h"

namespace meshjury::reporting {

/// Returns the frames drawn and dropped for each stimulus; empty for simulated observers. If some stimuli of a content
/// were drawn less smoothly than others, that is also added to `warnings`.
report::Section make_frames_section(const experiment::Database& database, std::vector<std::string>& warnings);

}  // namespace meshjury::reporting
