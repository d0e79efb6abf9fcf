#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/context.h"
#include "core/text_table.h"

namespace meshjury::report {

inline constexpr std::size_t truncated_row_count = 20;

struct TextOptions {
  const Context& context;  ///< names the settings that show truncated rows
  bool verbose = false;    ///< if false, long tables are truncated
};

inline constexpr Setting all_setting{"all"};
inline constexpr Setting json_setting{"json"};

/// Returns `text` wrapped to the terminal's line width, with a final line break.
std::string wrap_paragraph(std::string text);

/// Like wrap_paragraph, with the text indented after `label`.
std::string format_labelled_paragraph(std::string_view label, std::string text);

/// Returns an empty line, `title` and `table`, or an empty string if the table has no rows. A table of more than
/// `max_row_count` rows is truncated unless `options.verbose` is set.
std::string format_table_section(std::string_view title, TextTable table, const TextOptions& options,
                                 std::size_t max_row_count = 120);

/// The columns "#" and "better than #" of a table whose rows come in `order`.
class RankColumns {
 public:
  explicit RankColumns(const std::vector<std::size_t>& order);

  void add_significant_pair(std::size_t a, std::size_t b);

  /// Returns the rank of `item`, starting from 1.
  [[nodiscard]] double get_rank(std::size_t item) const { return static_cast<double>(ranks_[item]); }
  /// Returns the ranks that `item` is significantly better than, such as "2-4, 6".
  [[nodiscard]] std::string format_outranked(std::size_t item) const;

 private:
  std::vector<std::size_t> ranks_;
  std::vector<std::vector<std::size_t>> outranked_;
};

}  // namespace meshjury::report
