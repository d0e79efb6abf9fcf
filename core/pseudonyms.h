#pragma once

#include <map>
#include <span>
#include <string>

namespace meshjury {

/// Maps each observer's id to a pseudonym. The pseudonyms have equal length, so they sort by their number.
using Pseudonyms = std::map<std::string, std::string>;

/// Assigns anon01, anon02 and so on in the order of `shuffled_ids`, which must not follow from the ids.
Pseudonyms assign_pseudonyms(std::span<const std::string> shuffled_ids);

}  // namespace meshjury
