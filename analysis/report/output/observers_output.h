#pragma once

// Text and JSON for exclusions, eyesight answers and groups of observers.

#include <string>
#include <vector>

#include "analysis/report/output/text_layout.h"
#include "analysis/results/analysis.h"
#include "core/json_fwd.h"

namespace meshjury::report {

/// Returns one note for `exclusions` and one for `eyesight_failures`, unless they are empty.
std::vector<std::string> format_observer_notes(const results::TextByObserver& exclusions,
                                               const results::TextByObserver& eyesight_failures);

/// Returns a list of objects with the keys "observer" and `text_key`.
Json serialize_observer_texts(const results::TextByObserver& texts, const std::string& text_key);
Json serialize_observer_groups(const results::ObserverGroups& groups);

std::string describe_group_pair(const results::ObserverGroups& groups, const results::ObserverGroupPair& pair);

/// Returns an empty string if no groups were compared.
std::string format_observer_groups(const results::Analysis& analysis, const TextOptions& options);

}  // namespace meshjury::report
