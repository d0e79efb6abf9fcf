#include "analysis/report/plots/label_set.h"

#include <algorithm>
#include <cstddef>
#include <format>
#include <iterator>
#include <optional>
#include <ranges>
#include <set>
#include <string_view>
#include <utility>

#include <unicode/utf8.h>

#include "analysis/report/plots/text_format.h"

namespace meshjury::report {
namespace {

using LabelTexts = std::vector<std::string>;

struct LabelWord {
  std::string text;
  std::string separator;   // follows the word
  bool is_shared = false;  // the other labels have it at the same index from the start or from the end
  bool precedes_number = false;
};
using LabelWords = std::vector<LabelWord>;

constexpr std::string_view label_digits = "0123456789";

bool fits_width(std::string_view text, double width, double font_size) {
  return estimate_text_width(text, font_size) <= width + 0.01;
}

bool are_all_distinct(const LabelTexts& texts) {
  return std::set<std::string_view>(texts.begin(), texts.end()).size() == texts.size();
}

// A hyphen that does not directly follow a word is a minus sign, and belongs to the next word.
LabelWords split_label_words(std::string_view label) {
  LabelWords words(1);
  for (const char c : label) {
    const bool follows_word = !words.back().text.empty() && words.back().separator.empty();
    if (std::string_view(" ,;_/").contains(c) || (c == '-' && follows_word)) {
      words.back().separator += c;
      continue;
    }
    if (!words.back().separator.empty()) {
      words.back().precedes_number = c == '-' || label_digits.contains(c);
      words.emplace_back();
    }
    words.back().text += c;
  }
  return words;
}

// Labels with at most half the words of the longest, such as "reference" among conditions, are not compared.
void mark_shared_words(std::vector<LabelWords>& labels) {
  const std::size_t max_word_count = std::ranges::max(labels | std::views::transform(std::ranges::size));
  std::vector<LabelWords*> compared;
  std::size_t min_word_count = max_word_count;
  for (LabelWords& words : labels) {
    if (2 * words.size() <= max_word_count) continue;
    compared.push_back(&words);
    min_word_count = std::min(min_word_count, words.size());
  }
  if (compared.size() < 2) return;
  for (const bool from_end : {false, true}) {
    for (std::size_t index = 0; index < min_word_count; ++index) {
      const auto get_word = [&](LabelWords* words) -> LabelWord& {
        return (*words)[from_end ? words->size() - 1 - index : index];
      };
      const std::string& text = get_word(compared.front()).text;
      if (text.find_first_of("()[]") != std::string::npos) continue;  // brackets stay paired
      if (!std::ranges::all_of(compared, [&](LabelWords* words) { return get_word(words).text == text; })) continue;
      for (LabelWords* words : compared) get_word(words).is_shared = true;
    }
  }
}

std::size_t count_common_prefix_bytes(std::string_view a, std::string_view b) {
  return static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
}

// Returns the offset that is `count` code points after `offset`, or the size of `text`.
std::size_t skip_code_points(std::string_view text, std::size_t offset, std::size_t count) {
  for (; count > 0 && offset < text.size(); --count) {
    ++offset;
    while (offset < text.size() && U8_IS_TRAIL(text[offset])) ++offset;
  }
  return offset;
}

// Keeps at least `length` code points, and enough to tell `word` from the rest of `vocabulary`. Numbers stay whole.
std::string abbreviate_word(const std::string& word, std::size_t length, const std::set<std::string>& vocabulary) {
  if (word.find_first_of(label_digits) != std::string::npos) return word;
  const auto entry = vocabulary.find(word);
  std::size_t common_size = entry == vocabulary.begin() ? 0 : count_common_prefix_bytes(word, *std::prev(entry));
  if (std::next(entry) != vocabulary.end())
    common_size = std::max(common_size, count_common_prefix_bytes(word, *std::next(entry)));
  const std::size_t size = std::max(skip_code_points(word, 0, length), skip_code_points(word, common_size, 1));
  return skip_code_points(word, size, 1) < word.size() ? word.substr(0, size) + '.' : word;
}

// The number of code points to keep of each kind of word. 0 removes the word.
struct ShorteningStep {
  std::size_t shared_before_number;  // such a word names the number, and so is kept longer
  std::size_t other_shared;
  std::size_t differing;
};

std::string join_label_words(const LabelWords& words, const ShorteningStep& step,
                             const std::set<std::string>& vocabulary) {
  std::string label;
  std::string separator;
  for (const LabelWord& word : words) {
    const std::size_t length = !word.is_shared        ? step.differing
                               : word.precedes_number ? step.shared_before_number
                                                      : step.other_shared;
    if (length == 0) {
      if (!label.empty() && word.separator.contains(',')) separator = word.separator;
      continue;
    }
    const std::string text = abbreviate_word(word.text, length, vocabulary);
    label += separator + text;
    separator = text != word.text && word.separator == "_" ? " " : word.separator;
  }
  return label;
}

// Returns the result of the first step at which all labels fit, or else of the last that keeps them distinct.
LabelTexts shorten_label_words(LabelTexts texts, double width, double font_size) {
  const auto fits = [&](const std::string& text) { return fits_width(text, width, font_size); };
  if (std::ranges::all_of(texts, fits)) return texts;
  auto labels = texts | std::views::transform(split_label_words) | std::ranges::to<std::vector>();
  mark_shared_words(labels);
  std::set<std::string> vocabulary;
  for (const LabelWord& word : labels | std::views::join) vocabulary.insert(word.text);
  constexpr std::size_t all = std::string::npos;
  for (const ShorteningStep& step :
       {ShorteningStep{all, 0, all}, {5, 0, all}, {3, 0, all}, {0, 0, all}, {0, 0, 8}, {0, 0, 4}}) {
    LabelTexts candidates = texts;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      // Abbreviating a label that already fits would only lose information.
      if (step.differing != all && fits(texts[i])) continue;
      if (std::string text = join_label_words(labels[i], step, vocabulary); !text.empty())
        candidates[i] = std::move(text);
    }
    if (are_all_distinct(candidates)) texts = std::move(candidates);
    if (std::ranges::all_of(texts, fits)) break;
  }
  return texts;
}

// Elides each label in its middle or, where that makes labels equal, around the part in which those differ.
LabelTexts elide_label_characters(const LabelTexts& texts, double width, double font_size) {
  LabelTexts elided;
  std::map<std::string, std::vector<std::size_t>> groups;
  for (const std::string& text : texts) {
    elided.push_back(elide_middle(text, width, font_size));
    groups[elided.back()].push_back(elided.size() - 1);
  }
  for (const std::vector<std::size_t>& group : groups | std::views::values) {
    const std::string& first = texts[group.front()];
    std::size_t prefix_size = first.size();
    for (const std::size_t i : group) prefix_size = std::min(prefix_size, count_common_prefix_bytes(first, texts[i]));
    if (std::ranges::all_of(group, [&](std::size_t i) { return texts[i] == first; })) continue;
    // The cut is inside neither a code point nor a number.
    while (prefix_size > 0 && (U8_IS_TRAIL(first[prefix_size]) || label_digits.contains(first[prefix_size - 1])))
      --prefix_size;
    const std::string head = elide_middle(std::string_view(first).substr(0, prefix_size), 0.4 * width, font_size);
    for (const std::size_t i : group) {
      elided[i] = head + elide_middle(std::string_view(texts[i]).substr(prefix_size),
                                      width - estimate_text_width(head, font_size), font_size);
    }
  }
  return elided;
}

// The first of several equal texts stays unchanged, and the others get " #2", " #3" and so on.
void number_colliding_labels(LabelTexts& texts, double width, double font_size) {
  std::set<std::string> used(texts.begin(), texts.end());
  std::map<std::string, int> last_numbers;
  for (std::string& text : texts) {
    const auto [entry, is_first] = last_numbers.try_emplace(text, 1);
    if (is_first) continue;
    auto& [stem, number] = *entry;
    do {
      const std::string suffix = std::format(" #{}", ++number);
      text = normalize_text(elide_middle(stem, width - estimate_text_width(suffix, font_size), font_size) + suffix);
    } while (!used.insert(text).second);
  }
}

// Breaks after separators, and preferably before a parenthesis. Returns nullopt if the lines do not hold `text`.
std::optional<LabelTexts> wrap_label_text(const std::string& text, double width, double font_size,
                                          std::size_t max_line_count) {
  const auto fits = [&](const std::string& line) { return fits_width(line, width, font_size); };
  if (text.empty()) return LabelTexts();
  if (fits(text)) return LabelTexts{text};
  if (const std::size_t bracket = text.find(" ("); bracket != std::string::npos && max_line_count > 1) {
    LabelTexts lines{text.substr(0, bracket), text.substr(bracket + 1)};
    if (std::ranges::all_of(lines, fits)) return lines;
  }
  LabelTexts lines(1);
  for (const LabelWord& word : split_label_words(text)) {
    const std::string token = word.text + word.separator;
    if (!lines.back().empty() && !fits(normalize_text(lines.back() + token))) lines.emplace_back();
    if (lines.size() > max_line_count) return std::nullopt;
    lines.back() += token;
  }
  for (std::string& line : lines) line = normalize_text(line);
  return std::ranges::all_of(lines, fits) ? std::optional(lines) : std::nullopt;
}

}  // namespace

ShortLabels shorten_labels(std::span<const std::string> labels, double width, double font_size) {
  const std::set<std::string> distinct(labels.begin(), labels.end());
  ShortLabels result;
  LabelTexts texts = distinct | std::views::transform(normalize_text) | std::ranges::to<std::vector>();
  texts = elide_label_characters(shorten_label_words(std::move(texts), width, font_size), width, font_size);
  number_colliding_labels(texts, width, font_size);
  for (auto text = texts.begin(); const std::string& label : distinct) result.emplace(label, std::move(*text++));
  return result;
}

WrappedLabels wrap_labels(std::span<const std::string> labels, double width, double font_size,
                          std::size_t max_line_count) {
  // Lines are rarely full, so the total width is reduced until all labels wrap. A single line always does.
  for (double line_count = static_cast<double>(max_line_count);; line_count = std::max(1.0, 0.85 * line_count)) {
    const ShortLabels shortened = shorten_labels(labels, line_count * width, font_size);
    WrappedLabels result;
    std::set<LabelTexts> distinct;
    for (const auto& [label, text] : shortened) {
      std::optional<LabelTexts> lines = wrap_label_text(text, width, font_size, max_line_count);
      if (line_count == 1 && !text.empty()) lines = LabelTexts{text};
      if (!lines || (!distinct.insert(*lines).second && line_count > 1)) break;
      result.emplace(label, std::move(*lines));
    }
    if (result.size() == shortened.size()) return result;
  }
}

double measure_widest_label(const ShortLabels& labels, double font_size) {
  double width = 0;
  for (const std::string& text : labels | std::views::values)
    width = std::max(width, estimate_text_width(text, font_size));
  return width;
}

std::size_t get_max_line_count(const WrappedLabels& labels) {
  std::size_t count = 0;
  for (const LabelTexts& lines : labels | std::views::values) count = std::max(count, lines.size());
  return count;
}

}  // namespace meshjury::report
