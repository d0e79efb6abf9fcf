#pragma once

#include <optional>

#include "analysis/report/page/page.h"
#include "core/pseudonyms.h"
#include "experiment/storage/database.h"

namespace meshjury::reporting {

/// How each observer answered the check trials. Empty if there were none. Without `pseudonyms` it has real ids.
report::Section build_check_section(const experiment::Database& database, const experiment::Protocol& protocol,
                                    const std::optional<Pseudonyms>& pseudonyms);

/// How closely each sitting kept to the planned timing. Empty for simulated observers. Timing that observers would
/// have noticed is also added to `warnings`. Unless `has_observer_ids`, the sittings are pooled by display, because
/// the PC and the order of sittings would identify observers.
report::Section build_timing_section(const experiment::Database& database, bool has_observer_ids,
                                     std::vector<std::string>& warnings);

/// Returns a paragraph on the material, procedure, apparatus and observers, as BT.500 and P.910 require of a report.
report::Paragraph build_setup_paragraph(const experiment::Database& database, const experiment::Protocol& protocol);

}  // namespace meshjury::reporting
