#include "analysis/tables/table_builder.h"

#include <algorithm>
#include <format>
#include <functional>
#include <ranges>
#include <utility>
#include <vector>

#include <oneapi/tbb/parallel_for.h>

#include "analysis/tables/column_names.h"
#include "analysis/tables/encoding.h"
#include "analysis/tables/numbers.h"
#include "core/error.h"
#include "core/text.h"

namespace meshjury::tables {
namespace {

constexpr std::size_t header_search_row_count = 60;

std::size_t count_non_blank_cells(std::span<const std::string> cells) {
  return cells.size() - std::ranges::count(cells, std::string());
}

// ="007" is how a CSV file tells Excel to keep text as it is.
std::string clean_text(std::string_view cell) {
  std::string text = normalize_unicode(trim_whitespace(cell));
  // format_csv prefixes an apostrophe instead if the text has a line break or exceeds Excel's 255-character literal.
  const bool exceeds_literal =
      text.starts_with('\'') && (text.size() > 256 || text.find_first_of("\r\n") != std::string::npos);
  if (exceeds_literal && std::string_view("=+-@\t\r .,0123456789").contains(text[1])) return text.substr(1);
  if (text.size() < 3 || !text.starts_with("=\"") || !text.ends_with('"')) return text;
  std::string literal;
  for (std::size_t i = 2; i + 1 < text.size(); i += text[i] == '"' ? 2 : 1) literal += text[i];
  return literal;
}

std::vector<std::uint32_t> intern_texts(ColumnBuilder& builder, const std::vector<std::string>& texts) {
  return texts | std::views::transform([&](const std::string& text) { return builder.intern_text(text); }) |
         std::ranges::to<std::vector>();
}

// Applies clean_text to every text of `column`. Texts that become equal get one code.
Column clean_column(Column column) {
  if (std::ranges::all_of(column.texts, [](const std::string& text) { return clean_text(text) == text; }))
    return column;
  ColumnBuilder builder(column.name);
  for (std::string& text : column.texts) text = clean_text(text);
  const std::vector<std::uint32_t> new_codes = intern_texts(builder, column.texts);
  for (std::uint32_t& code : column.codes) code = new_codes[code];
  column.texts = std::move(builder.get_column().texts);
  return column;
}

constexpr std::size_t max_inline_key_length = 7;

// Returns a nonzero key. Most cells are short enough to be packed into it, which avoids hashing and comparing them.
inline std::uint64_t make_text_key(std::string_view text) {
  if (text.size() > max_inline_key_length) return std::hash<std::string_view>()(text) | 1ULL << 63;
  std::uint64_t key = 1;
  for (const unsigned char c : text) key = key << 8 | c;
  return key;
}

}  // namespace

inline ColumnBuilder::Slot& ColumnBuilder::find_slot(std::uint64_t key, std::string_view text) {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t index = (key ^ key >> 29) * 0x9E3779B97F4A7C15ULL >> 32;; ++index) {
    Slot& slot = slots_[index & mask];
    if (slot.key == key ? text.size() <= max_inline_key_length || column_.texts[slot.code] == text : slot.key == 0)
      return slot;
  }
}

std::uint32_t ColumnBuilder::insert_text(std::uint64_t key, std::string_view text) {
  if (column_.texts.size() >= slots_.size() / 2) {
    for (const Slot& old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (old.key != 0) find_slot(old.key, column_.texts[old.code]) = old;
    }
  }
  const auto code = static_cast<std::uint32_t>(column_.texts.size());
  find_slot(key, text) = {key, code};
  column_.texts.emplace_back(text);
  return code;
}

std::uint32_t ColumnBuilder::intern_text(std::string_view text) {
  const std::uint64_t key = make_text_key(text);
  const Slot& slot = find_slot(key, text);
  return slot.key != 0 ? slot.code : insert_text(key, text);
}

void ColumnBuilder::add_cell(std::string_view text) { column_.codes.push_back(intern_text(text)); }

TableBuilder::TableBuilder(std::string source, char separator)
    : table_{.source = std::move(source), .separator = separator} {}

void TableBuilder::add_row(std::span<const std::string_view> cells, std::uint32_t line) {
  const auto is_blank = [](std::string_view cell) {
    return cell.empty() || (cell.front() <= ' ' && trim_whitespace(cell).empty());
  };
  if (std::ranges::all_of(cells, is_blank)) return;
  if (cells.front().starts_with("```")) return;
  if (!columns_.empty()) return add_data_row(cells, line);
  BufferedRow& row = buffered_rows_.emplace_back(BufferedRow{.line = line});
  for (const std::string_view cell : cells) row.cells.push_back(clean_text(cell));
  if (buffered_rows_.size() == header_search_row_count) start_table();
}

// Title and metadata rows have fewer cells than data rows. The header may lack only its first cell, as pandas writes
// it.
std::size_t TableBuilder::find_header_index() const {
  std::vector<std::size_t> widths;
  for (std::size_t i = buffered_rows_.size() / 2; i < buffered_rows_.size(); ++i)
    widths.push_back(count_non_blank_cells(buffered_rows_[i].cells));
  std::ranges::sort(widths);
  const std::size_t median_width = std::max<std::size_t>(widths[widths.size() / 2], 2);
  for (std::size_t i = 0; i < buffered_rows_.size(); ++i) {
    if (is_probable_header(buffered_rows_[i].cells) &&
        2 * count_non_blank_cells(buffered_rows_[i].cells) > median_width)
      return i;
  }
  // Below a row of group names, one known name marks the header.
  for (std::size_t i = 0; i < std::min<std::size_t>(buffered_rows_.size(), 4); ++i) {
    const std::vector<std::string>& cells = buffered_rows_[i].cells;
    const bool has_id_heading =
        matches_alias(cells.front(), stimulus_names) || matches_alias(cells.front(), observer_names);
    const auto is_number = [](const std::string& cell) { return read_number(cell).has_value(); };
    if (has_id_heading && count_non_blank_cells(cells) >= median_width && std::ranges::none_of(cells, is_number))
      return i;
  }
  for (std::size_t i = 0; i < buffered_rows_.size(); ++i) {
    const std::vector<std::string>& cells = buffered_rows_[i].cells;
    const bool has_blank_first_cell = cells.front().empty() && count_non_blank_cells(cells) > 1;
    if (count_non_blank_cells(cells) + (has_blank_first_cell ? 1 : 0) >= median_width) return i;
  }
  return 0;
}

void TableBuilder::set_expected_row_count(std::size_t row_count) { expected_row_count_ = row_count; }

void TableBuilder::reserve_rows() {
  const std::size_t capacity = std::min(expected_row_count_, max_table_cells / columns_.size());
  for (ColumnBuilder& builder : columns_) builder.get_column().codes.reserve(capacity);
  table_.lines.reserve(capacity);
}

inline void TableBuilder::check_cell_limit(std::size_t row_count) const {
  if ((table_.get_row_count() + row_count) * columns_.size() <= max_table_cells) return;
  throw InputError("{}: more than {} million cells, which is the limit", table_.source, max_table_cells / 1'000'000);
}

std::optional<TableBuilder> TableBuilder::make_continuation_builder(std::size_t expected_row_count) const {
  if (columns_.empty()) return std::nullopt;
  TableBuilder continuation(table_.source, table_.separator);
  for (const ColumnBuilder& builder : columns_) continuation.columns_.emplace_back(builder.get_column().name);
  continuation.set_expected_row_count(expected_row_count);
  continuation.reserve_rows();
  return continuation;
}

void TableBuilder::append_rows(TableBuilder continuation, std::uint32_t line_offset) {
  check_cell_limit(continuation.table_.get_row_count());
  tbb::parallel_for(std::size_t{0}, columns_.size(), [&](std::size_t i) {
    const Column added = std::move(continuation.columns_[i].get_column());
    const std::vector<std::uint32_t> new_codes = intern_texts(columns_[i], added.texts);
    std::vector<std::uint32_t>& codes = columns_[i].get_column().codes;
    codes.append_range(added.codes);
    for (std::uint32_t& code : std::span(codes).last(added.codes.size())) code = new_codes[code];
  });
  for (const std::uint32_t line : continuation.table_.lines) table_.lines.push_back(line_offset + line);
}

void TableBuilder::start_table() {
  const std::size_t header = find_header_index();
  for (const std::string& name : buffered_rows_[header].cells) columns_.emplace_back(name);
  reserve_rows();
  for (std::size_t i = header + 1; i < buffered_rows_.size(); ++i) {
    add_data_row(std::vector<std::string_view>(buffered_rows_[i].cells.begin(), buffered_rows_[i].cells.end()),
                 buffered_rows_[i].line);
  }
  buffered_rows_.clear();
}

void TableBuilder::add_data_row(std::span<const std::string_view> cells, std::uint32_t line) {
  for (std::size_t i = columns_.size(); i < cells.size(); ++i) {
    if (trim_whitespace(cells[i]).empty()) continue;
    throw InputError("{}:{}: '{:.60}' is in column {}, but the header has only {}.{}", table_.source, line, cells[i],
                     i + 1, columns_.size(),
                     table_.separator == ',' ? " A comma within a text or a number needs quotes around it." : "");
  }
  // Concatenated files repeat their header.
  const auto is_name = [](std::string_view cell, ColumnBuilder& builder) { return cell == builder.get_column().name; };
  if (std::ranges::equal(cells, columns_, is_name)) return;
  check_cell_limit(1);
  for (std::size_t i = 0; i < columns_.size(); ++i)
    columns_[i].add_cell(i < cells.size() ? cells[i] : std::string_view());
  table_.lines.push_back(line);
}

void TableBuilder::drop_summary_rows() {
  constexpr int max_summary_row_count = 8;
  for (int dropped = 0; dropped < max_summary_row_count && table_.get_row_count() > 1; ++dropped) {
    const std::size_t last = table_.get_row_count() - 1;
    const auto is_last_cell_unique = [&](const Column& column) {
      return std::ranges::count(column.codes, column.codes[last]) == 1;
    };
    const auto label = std::ranges::find_if(
        table_.columns, [&](const Column& column) { return !column[last].empty() && !parse_number(column[last]); });
    if (label == table_.columns.end()) return;
    const std::string word = (*label)[last];
    if (!is_summary_label(word.substr(0, word.find(':'))) || !is_last_cell_unique(*label)) return;
    table_.context->report_warning(
        std::format("{}:{}: the row '{}' is a summary row and is ignored", table_.source, table_.lines[last], word));
    for (Column& column : table_.columns) {
      if (is_last_cell_unique(column)) column.texts.pop_back();
      column.codes.pop_back();
    }
    table_.lines.pop_back();
  }
}

Table TableBuilder::finish_table(const Context& context) {
  table_.context = &context;
  if (!buffered_rows_.empty()) start_table();
  for (ColumnBuilder& builder : columns_) table_.columns.push_back(clean_column(std::move(builder.get_column())));
  drop_summary_rows();
  return std::move(table_);
}

}  // namespace meshjury::tables
