#pragma once

#include <string>

#include "core/context.h"
#include "experiment/storage/database.h"

namespace meshjury::experiment {

/// sureal selects the syntax by file extension. Only Python can represent paired comparisons.
enum class SurealSyntax { json, python };

/// Formats `responses`, read from `database`, as a dataset for Netflix's sureal. Throws InputError unless they are
/// votes, or comparisons in Python syntax.
std::string format_sureal_dataset(const Database& database, const TextTable& responses, SurealSyntax syntax,
                                  const Context& context);

}  // namespace meshjury::experiment
