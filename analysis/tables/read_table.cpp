#include <algorithm>
#include <format>
#include <map>

#include "analysis/tables/concatenation.h"
#include "analysis/tables/formats.h"
#include "analysis/tables/selection.h"
#include "analysis/tables/table.h"
#include "analysis/tables/table_builder.h"
#include "core/context.h"
#include "core/error.h"
#include "core/files.h"
#include "core/unicode.h"

namespace meshjury::tables {
namespace {

bool is_json(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string start(text.substr(0, 200));
  std::erase_if(start, [](unsigned char c) { return c <= ' '; });
  return start.starts_with("{\"") || start.starts_with("[{") || start.starts_with("[[") || start == "[]" ||
         start == "{}";
}

Table parse_by_content(std::string_view bytes, const std::string& source, const ReadOptions& options,
                       const Context& context) {
  if (bytes.starts_with("PK\3\4")) return parse_xlsx(bytes, source, options.sheet, context);
  if (bytes.starts_with("\xD0\xCF\x11\xE0")) {
    throw InputError("{}: this is an old .xls workbook, or one with a password. Save it as .xlsx or CSV.", source);
  }
  if (!options.sheet.empty())
    throw InputError("{}: {} is for workbooks, and this is a text file", source,
                     context.get_setting_name(sheet_setting));
  const std::optional<std::string> converted = convert_to_utf8(
      bytes, options.encoding, source,
      std::format("Save it as UTF-8, or name its encoding, such as {} windows-1250, windows-1251 or windows-1252.",
                  context.get_setting_name(encoding_setting)));
  const std::string_view text = converted ? *converted : bytes;
  if (text.substr(0, 16).contains('\0')) {
    throw InputError("{}: this is neither CSV nor .xlsx. For UTF-16 without a byte order mark, use {} utf-16le.",
                     source, context.get_setting_name(encoding_setting));
  }
  if (is_json(text)) {
    throw InputError(
        "{}: JSON is not read as a table. Save the data as CSV with a header; votes need one row each and the columns "
        "observer, stimulus and score.",
        source);
  }
  return parse_csv(text, source, context);
}

Table parse_selected(std::string_view bytes, const std::string& source, const ReadOptions& options,
                     const Context& context) {
  if (bytes.size() > max_table_bytes) {
    throw InputError("{}: more than {} MB, which is the limit", source, max_table_bytes >> 20);
  }
  Table table = parse_by_content(bytes, source, options, context);
  if (table.columns.empty()) throw InputError("{}: the file is empty", source);
  apply_read_options(table, options);
  return table;
}

}  // namespace

Table parse_table(std::string_view bytes, const std::string& source, const Context& context,
                  const ReadOptions& options) {
  Table table = parse_selected(bytes, source, options, context);
  remove_ignored(table, options.ignored_names);
  return table;
}

Table read_table(const std::filesystem::path& path, const Context& context, const ReadOptions& options) {
  return parse_table(read_file(path, max_table_bytes), path.string(), context, options);
}

Table read_tables(std::span<const std::filesystem::path> paths, const Context& context, const ReadOptions& options) {
  std::vector<Table> tables;
  std::map<fs::path, const fs::path*> first_spellings;
  for (const fs::path& path : paths) {
    tables.push_back(parse_selected(read_file(path, max_table_bytes), path.string(), options, context));
    std::error_code error;
    const auto [entry, is_new] = first_spellings.try_emplace(fs::weakly_canonical(path, error), &path);
    if (!is_new && !error)
      throw InputError("{}: the file is given twice, also as {}", path.string(), entry->second->string());
  }
  Table table = concatenate_tables(std::move(tables), options.shared_ids);
  remove_ignored(table, options.ignored_names);
  return table;
}

}  // namespace meshjury::tables
