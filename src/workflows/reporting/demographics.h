#pragma once

#include "analysis/report/page/page.h"
#include "experiment/storage/database.h"

namespace meshjury::reporting {

/// Appends what the questionnaire says about the panel, and gaps for the rest. Only age, colour vision and glasses are
/// summarised, and only where the summary cannot single out a person. All other answers are never read.
void describe_demographics(report::Paragraph& text, const experiment::Database& database,
                           const experiment::Protocol& protocol);

}  // namespace meshjury::reporting
