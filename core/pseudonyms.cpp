#include "core/pseudonyms.h"

#include <format>

namespace meshjury {

Pseudonyms assign_pseudonyms(std::span<const std::string> shuffled_ids) {
  const std::size_t digit_count = std::to_string(shuffled_ids.size()).size();
  Pseudonyms pseudonyms;
  for (const std::string& id : shuffled_ids) {
    pseudonyms.emplace(id, std::format("anon{:0{}}", pseudonyms.size() + 1, digit_count));
  }
  return pseudonyms;
}

}  // namespace meshjury
