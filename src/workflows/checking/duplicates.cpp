#include "src/workflows/checking/duplicates.h"

#include <format>

namespace meshjury::checking {

std::optional<stimuli::StimulusWarning> DuplicateFinder::add_stimulus(std::size_t stimulus, std::uint64_t mesh_hash) {
  const experiment::Content& content = protocol_->get_stimulus_content(stimulus);
  for (auto [entry, end] = seen_.equal_range(mesh_hash); entry != end; ++entry) {
    const experiment::Content& other = protocol_->get_stimulus_content(entry->second);
    if (other.id != content.id && other.object == content.object) continue;
    return stimuli::StimulusWarning{
        std::format("is a duplicate of '{}': both show the same mesh", protocol_->stimuli[entry->second].id)};
  }
  seen_.emplace(mesh_hash, stimulus);
  return {};
}

}  // namespace meshjury::checking
