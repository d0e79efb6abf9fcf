#include "analysis/report/output/text_layout.h"

#include <algorithm>
#include <format>

#include "core/text.h"

namespace meshjury::report {
namespace {

// Control characters are replaced, so that user-supplied ids cannot inject terminal escape sequences.
std::string wrap_after_label(std::string_view label, std::string text) {
  constexpr std::size_t line_width = 110;
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  std::string result(label);
  std::size_t column = label.size();
  for (const std::string& word : split_string(text, ' ')) {
    if (column > label.size()) {
      const bool is_line_full = column + word.size() >= line_width;
      result += is_line_full ? '\n' + std::string(label.size(), ' ') : " ";
      column = is_line_full ? label.size() : column + 1;
    }
    result += word;
    column += word.size();
  }
  return result + '\n';
}

}  // namespace

std::string wrap_paragraph(std::string text) { return wrap_after_label("", std::move(text)); }

std::string format_labelled_paragraph(std::string_view label, std::string text) {
  return wrap_after_label(std::format("{:<11}", label), std::move(text));
}

std::string format_table_section(std::string_view title, TextTable table, const TextOptions& options,
                                 std::size_t max_row_count) {
  if (table.rows.empty()) return "";
  std::string truncation_note;
  if (!options.verbose && table.rows.size() > max_row_count) {
    truncation_note =
        std::format("... and {} more, which {} or {} gives\n", table.rows.size() - truncated_row_count,
                    options.context.get_setting_name(all_setting), options.context.get_setting_name(json_setting));
    table.rows.resize(truncated_row_count);
  }
  return std::format("\n{}{}{}", wrap_paragraph(std::string(title)), format_aligned_text(table), truncation_note);
}

RankColumns::RankColumns(const std::vector<std::size_t>& order) : ranks_(order.size()), outranked_(order.size()) {
  for (std::size_t k = 0; k < order.size(); ++k) ranks_[order[k]] = k + 1;
}

void RankColumns::add_significant_pair(std::size_t a, std::size_t b) {
  outranked_[ranks_[a] < ranks_[b] ? a : b].push_back(std::max(ranks_[a], ranks_[b]));
}

std::string RankColumns::format_outranked(std::size_t item) const {
  std::vector<std::size_t> ranks = outranked_[item];
  std::sort(ranks.begin(), ranks.end());
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
    while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1) ++last;
    runs.push_back(first == last ? std::format("{}", ranks[first]) : std::format("{}-{}", ranks[first], ranks[last]));
  }
  return join_strings(runs, ", ");
}

}  // namespace meshjury::report
