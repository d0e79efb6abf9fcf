#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace meshjury::experiment {

using WordSet = std::set<std::string, std::less<>>;  ///< in lower case

struct WordSpan {
  std::size_t start = 0;
  std::size_t length = 0;
};

/// Returns the spans at which `words` occur in `path`, ignoring case: "cat" occurs in cat_8, Cat8 and catNoise, but not
/// in cathedral. Spans are sorted by decreasing length, then by position.
std::vector<WordSpan> find_words(std::string_view path, const WordSet& words);

/// Returns whether the character at `index` separates two words. The point in 0.5 and the hyphen in 1e-3 do not.
bool is_word_separator(std::string_view path, std::size_t index);

std::string strip_extension(const std::string& file);

/// Returns `file` with the content's name replaced by {content}, once in each path component.
std::string insert_content_field(const std::string& file, const std::string& content);

}  // namespace meshjury::experiment
