// libcsv parses text that contains quotes. Other text is split here, in parallel if it is large, because libcsv takes
// five times as long and so adds 17% to the CPU time of `analyze` on 400,000 votes.

#include <algorithm>
#include <array>
#include <exception>
#include <functional>

#include <csv.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "analysis/tables/column_names.h"
#include "analysis/tables/formats.h"
#include "analysis/tables/table_builder.h"
#include "core/context.h"
#include "core/error.h"

namespace meshjury::tables {
namespace {

using RowHandler = std::function<void(std::span<const std::string_view> cells, std::uint32_t line)>;

// Collects libcsv's fields into rows. An exception must not propagate through the library, so it is stored and rethrown
// later.
struct CsvRows {
  RowHandler handle_row;
  std::string text;
  std::vector<std::size_t> ends;
  std::vector<std::string_view> cells;
  std::uint32_t line = 1;
  int last_terminator = 0;
  std::exception_ptr pending_exception;

  static void end_field(void* field, std::size_t size, void* self) noexcept {
    auto& rows = *static_cast<CsvRows*>(self);
    if (rows.ends.size() > max_table_columns) return;
    if (size > 0) rows.text.append(static_cast<const char*>(field), size);
    rows.ends.push_back(rows.text.size());
  }

  static void end_row(int terminator, void* self) noexcept {
    auto& rows = *static_cast<CsvRows*>(self);
    const bool completes_crlf = terminator == '\n' && rows.last_terminator == '\r' && rows.ends.empty();
    rows.last_terminator = terminator;
    try {
      if (!completes_crlf && !rows.pending_exception) rows.emit_row();
    } catch (...) {
      rows.pending_exception = std::current_exception();
    }
    rows.text.clear();
    rows.ends.clear();
  }

  void emit_row() {
    cells.resize(ends.size());
    for (std::size_t i = 0, start = 0; i < ends.size(); start = ends[i++]) cells[i] = {&text[start], ends[i] - start};
    handle_row(cells, line++);
  }
};

// Without quotes, cells are views into the text.
void split_unquoted_rows(std::string_view text, char separator, const RowHandler& handle_row) {
  std::array<bool, 256> ends_cell{};
  ends_cell['\n'] = ends_cell['\r'] = ends_cell[static_cast<unsigned char>(separator)] = true;
  std::vector<std::string_view> cells;
  std::uint32_t line = 1;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = ++end) {
    while (end < text.size() && !ends_cell[static_cast<unsigned char>(text[end])]) ++end;
    if (cells.size() <= max_table_columns) cells.emplace_back(text.data() + start, end - start);
    if (end < text.size() && text[end] == separator) continue;
    if (end + 1 < text.size() && text[end] == '\r' && text[end + 1] == '\n') ++end;
    handle_row(cells, line++);
    cells.clear();
  }
}

// Returns the number of the row with invalid quoting, or 0.
std::uint32_t split_rows(std::string_view text, char separator, unsigned char options, RowHandler handle_row) {
  if (!text.contains('"')) {
    split_unquoted_rows(text, separator, handle_row);
    return 0;
  }
  CsvRows rows{.handle_row = std::move(handle_row)};
  csv_parser parser{};
  csv_init(&parser, options | CSV_REPALL_NL);
  csv_set_delim(&parser, separator);
  csv_set_blk_size(&parser, 1 << 20);
  const bool parsed_completely =
      csv_parse(&parser, text.data(), text.size(), CsvRows::end_field, CsvRows::end_row, &rows) == text.size() &&
      csv_fini(&parser, CsvRows::end_field, CsvRows::end_row, &rows) == 0;
  csv_free(&parser);
  if (rows.pending_exception) std::rethrow_exception(rows.pending_exception);
  return parsed_completely ? 0 : rows.line;
}

// Returns the separator that yields a known header, or else splits most rows. Commas have low priority, since they may
// be decimal marks.
char detect_separator(std::string_view text) {
  constexpr std::array candidates = {'\t', ';', ',', '|'};
  std::array<std::size_t, candidates.size()> split_row_counts{};
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    bool has_header = false;
    split_rows(text.substr(0, 1 << 15), candidates[i], 0, [&](auto cells, std::uint32_t line) {
      if (cells.size() < 2) return;
      ++split_row_counts[i];
      if (line < 20 && !has_header)
        has_header = is_probable_header(std::vector<std::string>(cells.begin(), cells.end()));
    });
    if (has_header && split_row_counts[i] > 1) return candidates[i];
  }
  const std::size_t max_split_row_count = std::ranges::max(split_row_counts);
  if (max_split_row_count == 0) return ',';
  return candidates[std::ranges::find_if(split_row_counts,
                                         [&](std::size_t n) { return 3 * n >= 2 * max_split_row_count; }) -
                    split_row_counts.begin()];
}

// Returns the number of line breaks.
std::uint32_t parse_rows_into(std::string_view text, char separator, std::uint32_t line_offset,
                              const std::string& source, TableBuilder& builder) {
  std::uint32_t last_line = 1;
  const std::uint32_t bad_line =
      split_rows(text, separator, CSV_STRICT | CSV_STRICT_FINI, [&](auto cells, std::uint32_t line) {
        last_line = line;
        if (cells.size() > max_table_columns) {
          throw InputError("{}:{}: more than {} columns, which is the limit", source, line_offset + line,
                           max_table_columns);
        }
        builder.add_row(cells, line_offset + line);
      });
  if (bad_line == 0) return last_line - 1;
  throw InputError("{}:{}: a quotation mark is misplaced or never closed. In CSV, 5\" is written \"5\"\"\".", source,
                   bad_line);
}

std::string_view consume_complete_lines(std::string_view& text, std::size_t min_bytes) {
  const std::size_t end = text.find('\n', min_bytes);
  const std::string_view taken = text.substr(0, end == std::string_view::npos ? end : end + 1);
  text.remove_prefix(taken.size());
  return taken;
}

// Without quotes every line break ends a row, so each thread can parse a chunk of the text.
void add_rows_in_parallel(std::string_view text, char separator, std::size_t expected_row_count,
                          const std::string& source, TableBuilder& builder) {
  struct Chunk {
    std::string_view text;
    std::optional<TableBuilder> builder;
    std::uint32_t line_count = 0;
  };
  std::uint32_t line_count = parse_rows_into(consume_complete_lines(text, 1 << 16), separator, 0, source, builder);
  std::vector<Chunk> chunks(std::min(tbb::this_task_arena::max_concurrency(), 4));
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    chunks[i].text = consume_complete_lines(text, text.size() / (chunks.size() - i));
    if (i > 0) chunks[i].builder = builder.make_continuation_builder(expected_row_count / chunks.size());
  }
  tbb::parallel_for(std::size_t{0}, chunks.size(), [&](std::size_t i) {
    Chunk& chunk = chunks[i];
    if (i == 0) line_count += parse_rows_into(chunk.text, separator, line_count, source, builder);
    try {
      if (chunk.builder) chunk.line_count = parse_rows_into(chunk.text, separator, 0, source, *chunk.builder);
    } catch (const InputError&) {
      chunk.builder.reset();  // the chunk is parsed again sequentially, so that the message has the correct line
    }
  });
  for (Chunk& chunk : std::span(chunks).subspan(1)) {
    if (chunk.builder) builder.append_rows(std::move(*chunk.builder), line_count);
    line_count +=
        chunk.builder ? chunk.line_count : parse_rows_into(chunk.text, separator, line_count, source, builder);
  }
}

}  // namespace

Table parse_csv(std::string_view utf8, const std::string& source, const Context& context) {
  if (utf8.starts_with("\xEF\xBB\xBF")) utf8.remove_prefix(3);
  const bool declared = utf8.size() > 5 && utf8.starts_with("sep=");
  const char separator = declared ? utf8[4] : detect_separator(utf8);
  if (declared) utf8.remove_prefix(5);
  TableBuilder builder(source, separator);
  const std::string_view sample = utf8.substr(0, 1 << 16);
  const std::size_t expected_row_count = 1.2 * std::ranges::count(sample, '\n') * utf8.size() / (sample.size() + 1);
  builder.set_expected_row_count(expected_row_count);
  if (utf8.size() > 1 << 20 && !utf8.contains('"')) {
    add_rows_in_parallel(utf8, separator, expected_row_count, source, builder);
  } else {
    parse_rows_into(utf8, separator, 0, source, builder);
  }
  return builder.finish_table(context);
}

}  // namespace meshjury::tables
