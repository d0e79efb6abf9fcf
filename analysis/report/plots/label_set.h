#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace meshjury::report {

/// Maps each label to the text that is drawn for it.
using ShortLabels = std::map<std::string, std::string>;
using WrappedLabels = std::map<std::string, std::vector<std::string>>;

/// Shortens `labels` together to `width`, so that distinct labels stay distinct. Until all fit, it removes the words
/// that they share, abbreviates the other words, and elides characters. Labels that still collide are numbered; only
/// those can exceed a `width` of less than a few characters.
ShortLabels shorten_labels(std::span<const std::string> labels, double width, double font_size);

/// As shorten_labels(), but first wraps each label into up to `max_line_count` lines. An empty label has no lines.
WrappedLabels wrap_labels(std::span<const std::string> labels, double width, double font_size,
                          std::size_t max_line_count);

/// Returns the estimated width of the widest label.
double measure_widest_label(const ShortLabels& labels, double font_size);

/// Returns the line count of the label with the most lines.
std::size_t get_max_line_count(const WrappedLabels& labels);

}  // namespace meshjury::report
