#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "experiment/model/method.h"

namespace meshjury::experiment {

std::span<const Method* const> get_all_methods();
std::vector<std::string> get_method_names();
std::vector<statistics::MethodDescription> describe_all_methods();

/// Returns the method called `name`, or null if there is none.
const Method* find_method(std::string_view name);

}  // namespace meshjury::experiment
