#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/context.h"
#include "core/text_table.h"

namespace meshjury::tables {

/// Each distinct cell is stored once. A file's cells are kept as text, so the id 007 stays 007. A database's numeric
/// cells keep their values in `numbers`, and their `texts` serve only as labels and in messages.
struct Column {
  std::string name;                  ///< as the file spells it; may be empty
  std::vector<std::string> texts;    ///< trimmed, in order of first appearance; each occurs in some row
  std::vector<std::uint32_t> codes;  ///< for each row, an index into `texts`
  bool is_label = false;             ///< its values show that it holds no votes
  std::vector<double> numbers;       ///< parallel to `texts`, with NaN for NULL; empty unless the source is numeric

  /// Returns the number that `code` stands for, or nullopt if that cell is missing or is not a number.
  [[nodiscard]] std::optional<double> get_number(std::size_t code) const;

  [[nodiscard]] const std::string& operator[](std::size_t row) const { return texts[codes[row]]; }
};

/// A column's name and its synonyms, the preferred one first. Letter case, spaces, dots, hyphens and underscores do
/// not count: "is_reference" finds "Is Reference".
using ColumnAliases = std::initializer_list<std::string_view>;

struct SourceFile {
  std::string name;
  std::vector<std::string> header;
};

/// A header and its rows, without title rows and empty rows. Methods that take a column take one of `columns`, and
/// throw InputError naming the file and the cell.
struct Table {
  std::string source;  ///< the file's name, for messages
  std::vector<Column> columns;
  std::vector<std::uint32_t> lines;          ///< for each row, its number as a spreadsheet shows it
  char separator = 0;                        ///< of a text file; 0 for a workbook or database
  std::vector<double> missing_codes;         ///< numbers that mean "no response"
  std::vector<std::string> confirmed_names;  ///< columns and ids that the user declares to be votes or metrics
  std::vector<std::string> notes;            ///< sentences on what was left out or assumed in reading
  std::vector<SourceFile> files;             ///< empty unless several files were concatenated
  std::vector<std::uint32_t> file_indices;   ///< for each row, an index into `files`; empty if that is

  bool is_from_database = false;
  const Context* context = nullptr;  ///< set by the reader; must outlive the table and its copies

  [[nodiscard]] std::string get_setting_name(Setting setting) const { return context->get_setting_name(setting); }

  [[nodiscard]] std::size_t get_row_count() const { return lines.size(); }

  /// Returns the column that has one of `names`, or null if there is none.
  [[nodiscard]] const Column* find_column(ColumnAliases names) const;
  [[nodiscard]] const Column& require_column(ColumnAliases names) const;

  /// Like `require_column`, and also rejects blank cells. `texts` then holds the ids, and `codes` indexes them.
  [[nodiscard]] const Column& require_id_column(ColumnAliases names) const;
  void require_no_blank_cells(const Column& column) const;

  /// Returns one number per row, accepting a decimal point or comma. A blank or NA gives NaN; other text throws
  /// InputError.
  [[nodiscard]] std::vector<double> parse_numbers(const Column& column) const;

  /// As `parse_numbers`, with NaN for `missing_codes` too.
  [[nodiscard]] std::vector<double> parse_responses(const Column& column) const;

  [[nodiscard]] bool is_confirmed(std::string_view name) const;

  /// Whether the table comes from a database or from `export`, so that the roles of its columns are known.
  [[nodiscard]] bool is_native() const {
    return is_from_database || (find_column({"simulated"}) && find_column({"method"}));
  }

  /// Whether some cell is a number, and all others are numbers, blank or NA.
  [[nodiscard]] bool is_numeric(const Column& column) const;

  /// Returns one flag per row, parsed from 1/0, true/false or yes/no. A blank is false.
  [[nodiscard]] std::vector<bool> parse_flags(const Column& column) const;

  /// Returns a message prefix such as "votes.csv:12, column F ('score')".
  [[nodiscard]] std::string format_cell_location(const Column& column, std::size_t row) const;
};

/// Returns the fraction of non-missing cells that are numbers, or NaN if all cells are missing.
double compute_numeric_fraction(const Column& column);

/// Returns whether `text` is blank or a spelling of NA.
bool is_missing(std::string_view text);

/// Returns `name` as `Table::find_column` compares it: "Is Reference" gives "isreference".
std::string make_column_key(std::string_view name);

/// Whether an observer id that occurs in several files is one person.
enum class SharedIds { unspecified, same, different };

struct ReadOptions {
  std::string sheet;     ///< of a workbook; needed only if several hold data
  std::string encoding;  ///< of a text file that is not UTF-8 and has no byte order mark, by any name that ICU knows
  std::vector<std::string> columns;          ///< such as "observer=Name"; several columns for one role are combined
  std::vector<std::string> row_filters;      ///< such as "question=quality"
  std::vector<std::string> missing_codes;    ///< numbers or words that mean "no response"
  std::vector<std::string> ignored_names;    ///< columns, observers or stimuli to remove
  std::vector<std::string> confirmed_names;  ///< see Table::confirmed_names
  SharedIds shared_ids = SharedIds::unspecified;
};

inline constexpr Setting sheet_setting{"sheet"};
inline constexpr Setting encoding_setting{"encoding"};
inline constexpr Setting columns_setting{"columns"};
inline constexpr Setting where_setting{"where"};
inline constexpr Setting missing_setting{"missing"};
inline constexpr Setting ignore_setting{"ignore"};
inline constexpr Setting keep_setting{"keep"};
inline constexpr Setting shared_ids_setting{"shared_ids"};

/// Returns the options that also apply to the tables of metrics beside a table of responses or scores.
inline ReadOptions get_metric_read_options(const ReadOptions& options) {
  return {
      .encoding = options.encoding, .missing_codes = options.missing_codes, .confirmed_names = options.confirmed_names};
}

/// Reads CSV with any usual separator, or .xlsx, telling them apart by content. docs/tables.md has rules and limits.
Table read_table(const std::filesystem::path& path, const Context& context, const ReadOptions& options = {});
Table parse_table(std::string_view bytes, const std::string& source, const Context& context,
                  const ReadOptions& options = {});

/// Reads several files as one table. Throws InputError if a file is given twice.
Table read_tables(std::span<const std::filesystem::path> paths, const Context& context,
                  const ReadOptions& options = {});

/// Converts typed cells, such as the result of a query. Numbers keep their values and are never parsed from text.
Table convert_to_table(const TextTable& table, const std::string& source, const Context& context);

}  // namespace meshjury::tables
