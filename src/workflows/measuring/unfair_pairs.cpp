#include "src/workflows/measuring/unfair_pairs.h"

#include <format>

namespace meshjury::measuring {
namespace {

/// Bounds the memory and the output for a long list.
constexpr std::size_t max_named_pair_count = 1000;

}  // namespace

void UnfairPairs::add_pair(const Pair& pair, const PairMetricResults& measured) {
  if (measured.differences.empty()) return;
  std::string name = pair.id_needs_content ? std::format("{}/{}", pair.content, pair.stimulus) : pair.stimulus;
  if (!pair.observer.empty() && name == previous_name_) return;
  if (++pair_count_ <= max_named_pair_count) {
    for (const stimuli::Difference& difference : measured.differences)
      warnings_.add_warning(name, {difference.description});
  }
  previous_name_ = std::move(name);
}

std::vector<std::string> UnfairPairs::format_sentences() const {
  std::vector<std::string> sentences;
  warnings_.append_messages(sentences, sentences);
  for (std::string& sentence : sentences) {
    sentence = std::format("Unfair comparison: {}. Scores can reflect that as well as quality.", sentence);
  }
  if (pair_count_ > max_named_pair_count) {
    sentences.push_back(std::format("{} more pairs are unfair; the JSON output of 'meshjury metrics' marks each.",
                                    pair_count_ - max_named_pair_count));
  }
  return sentences;
}

}  // namespace meshjury::measuring
