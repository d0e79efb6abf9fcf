#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/tables/table.h"

namespace meshjury::tables {

inline constexpr std::size_t max_table_bytes = 256 << 20;
inline constexpr std::size_t max_table_columns = 20'000;
inline constexpr std::size_t max_table_cells = 50'000'000;

/// Fills a column, storing each different text once.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(std::string name) { column_.name = std::move(name); }

  void add_cell(std::string_view text);
  std::uint32_t intern_text(std::string_view text);
  Column& get_column() { return column_; }
  [[nodiscard]] const Column& get_column() const { return column_; }

 private:
  struct Slot {
    std::uint64_t key = 0;  ///< 0 if the slot is free
    std::uint32_t code = 0;
  };

  Slot& find_slot(std::uint64_t key, std::string_view text);
  std::uint32_t insert_text(std::uint64_t key, std::string_view text);

  Column column_;
  std::vector<Slot> slots_ = std::vector<Slot>(8);  ///< a hash table with open addressing
};

/// Accepts the rows of a sheet in order, finds the header among them, and omits rows that are not data.
class TableBuilder {
 public:
  TableBuilder(std::string source, char separator);

  void set_expected_row_count(std::size_t row_count);
  void add_row(std::span<const std::string_view> cells, std::uint32_t line);

  /// Returns an empty builder with the same columns for later rows, or nullopt if the header is not yet known.
  [[nodiscard]] std::optional<TableBuilder> make_continuation_builder(std::size_t expected_row_count) const;

  /// Appends the rows of a continuation builder, adding `line_offset` to their line numbers.
  void append_rows(TableBuilder continuation, std::uint32_t line_offset);

  /// Returns the table, which has no columns if no row was added.
  Table finish_table(const Context& context);

 private:
  struct BufferedRow {
    std::vector<std::string> cells;
    std::uint32_t line = 0;
  };

  [[nodiscard]] std::size_t find_header_index() const;
  void start_table();
  void reserve_rows();
  void check_cell_limit(std::size_t row_count) const;
  void add_data_row(std::span<const std::string_view> cells, std::uint32_t line);
  void drop_summary_rows();

  Table table_;
  std::size_t expected_row_count_ = 0;
  std::vector<BufferedRow> buffered_rows_;  ///< the first rows, until the header is known
  std::vector<ColumnBuilder> columns_;
};

}  // namespace meshjury::tables
