#include "stimuli/geometry/undrawn_features.h"

namespace meshjury::stimuli {

void add_undrawn_feature(UndrawnFeatures& features, std::string_view name, std::uint64_t hash, UndrawnCause cause) {
  auto entry = features.find(name);
  if (entry == features.end()) entry = features.emplace(name, UndrawnFeature{.cause = cause}).first;
  entry->second.hash += hash;
}

void merge_undrawn_features(UndrawnFeatures& features, const UndrawnFeatures& source, std::uint64_t owner_index) {
  for (const auto& [name, feature] : source) {
    add_undrawn_feature(features, name, combine_hash(feature.hash, owner_index), feature.cause);
  }
}

std::vector<std::string> list_feature_names(const UndrawnFeatures& features, UndrawnCause cause) {
  std::vector<std::string> names;
  for (const auto& [name, feature] : features) {
    if (feature.cause == cause) names.push_back(name);
  }
  return names;
}

}  // namespace meshjury::stimuli
