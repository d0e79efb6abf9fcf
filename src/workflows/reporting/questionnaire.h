#pragma once

#include "analysis/results/observer_groups.h"
#include "core/context.h"
#include "experiment/storage/database.h"

namespace meshjury::reporting {

/// Returns the failed answers on colour vision and acuity of each observer who has no stored exclusion.
results::TextByObserver find_eyesight_failures(const experiment::Database& database,
                                               const experiment::Protocol& protocol);

/// Fills in the members of `options` that a database states. Throws InputError for an unknown observer or field.
void load_observer_options(const experiment::Database& database, const experiment::Protocol& protocol,
                           results::ObserverOptions& options, const Context& context);

}  // namespace meshjury::reporting
