#include "experiment/protocol/pair_within.h"

#include <algorithm>
#include <cstddef>
#include <format>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/text.h"
#include "experiment/methods/script_builders.h"
#include "experiment/model/method.h"

namespace meshjury::experiment {
namespace {

using StimulusIndexPairs = std::vector<std::pair<std::size_t, std::size_t>>;

/// Returns an empty list after reporting a factor that no scored stimulus has.
std::vector<std::string> read_pairing_factors(const Node& list, const Protocol& protocol) {
  std::set<std::string> names;
  for (const Stimulus& stimulus : protocol.stimuli) {
    if (protocol.contents[stimulus.content].is_training) continue;
    for (const auto& [name, level] : stimulus.factors) names.insert(name);
  }
  const std::vector<std::string> known(names.begin(), names.end());
  std::vector<std::string> factors;
  for (const Node& element : list.get_elements()) {
    const std::string& factor = factors.emplace_back(element.get_string());
    if (names.contains(factor)) continue;
    element.report_error(std::format("no stimulus has the factor '{}'; the factors are: {}", factor,
                                     known.empty() ? "none" : join_truncated(known)));
    return {};
  }
  return factors;
}

/// Returns the pairs of versions that differ in one of `factors`, and adds the versions of all other pairs that are not
/// excluded to `paired_versions`. A missing level equals only another missing level.
StimulusIndexPairs find_unmatched_pairs(const Protocol& protocol, const Content& content,
                                        const std::vector<std::string>& factors,
                                        std::set<std::size_t>& paired_versions) {
  std::map<std::size_t, std::vector<std::string>> levels;
  for (const std::size_t version : content.versions) {
    const auto& version_levels = protocol.stimuli[version].factors;
    for (const std::string& factor : factors)
      levels[version].push_back(version_levels.contains(factor) ? format_cell(version_levels.at(factor)) : "");
  }
  StimulusIndexPairs unmatched;
  for (const auto& [a, a_levels] : levels) {
    for (auto b = levels.upper_bound(a); b != levels.end(); ++b) {
      const std::pair pair(a, b->first);
      if (a_levels != b->second) {
        unmatched.push_back(pair);
      } else if (!std::ranges::binary_search(protocol.sampling.excluded_pairs, pair)) {
        paired_versions.insert({pair.first, pair.second});
      }
    }
  }
  return unmatched;
}

}  // namespace

void read_pair_within(const Node& root, Protocol& protocol) {
  const Node list = root["sampling"]["pair_within"];
  if (!list.is_valid()) return;
  const std::vector<std::string> factors = read_pairing_factors(list, protocol);
  if (factors.empty()) return;
  Presentation& presentation = protocol.presentation;
  if (!root["presentation"]["reference_competes"]) presentation.reference_competes = false;
  if (std::ranges::contains(protocol.method->settings, "presentation.all_pairs")) {
    if (root["presentation"]["all_pairs"] && !presentation.all_pairs)
      list.report_error("pairs versions with each other, so presentation.all_pairs cannot be false");
    presentation.all_pairs = true;
  }
  StimulusIndexPairs excluded = protocol.sampling.excluded_pairs;
  std::vector<std::string> unpaired_ids;
  for (const Content& content : protocol.contents) {
    if (content.versions.size() > max_pair_competitors) continue;  // make_pair_units() reports the limit
    std::set<std::size_t> paired_versions;
    const StimulusIndexPairs unmatched = find_unmatched_pairs(protocol, content, factors, paired_versions);
    if (content.is_training && paired_versions.empty()) continue;
    excluded.append_range(unmatched);
    if (paired_versions.empty()) {
      list.report_error(
          std::format("leaves '{}' no pair of versions with equal {}", content.id, join_strings(factors, " and ")));
      continue;
    }
    for (const std::size_t version : content.versions) {
      if (!paired_versions.contains(version)) unpaired_ids.push_back(protocol.stimuli[version].id);
    }
  }
  if (!unpaired_ids.empty() && !presentation.reference_competes) {
    list.report_warning(
        std::format("{}: sampling.pair_within leaves these stimuli in no pair, so they are never shown: {}",
                    protocol.file.filename().string(), join_truncated(unpaired_ids)));
  }
  std::ranges::sort(excluded);
  protocol.sampling.excluded_pairs = std::move(excluded);
}

}  // namespace meshjury::experiment
