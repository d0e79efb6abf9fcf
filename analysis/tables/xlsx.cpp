// Office Open XML workbooks (ECMA-376): a zip of XML parts.

#include <algorithm>
#include <format>
#include <map>
#include <memory>
#include <ranges>
#include <vector>

#include <pugixml.hpp>
#include <zip.h>

#include "analysis/tables/cell_formats.h"
#include "analysis/tables/column_names.h"
#include "analysis/tables/formats.h"
#include "analysis/tables/table_builder.h"
#include "core/context.h"
#include "core/error.h"
#include "core/shortest_number.h"
#include "core/text.h"

namespace meshjury::tables {
namespace {

constexpr std::size_t max_unpacked_bytes = 100 << 20;

// Some writers give every element a namespace prefix.
bool has_name(const char* qualified, std::string_view name) {
  const std::string_view text = qualified;
  return text.substr(text.find(':') + 1) == name;
}

pugi::xml_node find_xml_child(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node node) { return has_name(node.name(), name); });
}

// Returns the plain text or the concatenated formatted runs of `item`, without phonetic guides.
std::string read_rich_text(pugi::xml_node item) {
  std::string text = find_xml_child(item, "t").child_value();
  for (const pugi::xml_node run : item) {
    if (has_name(run.name(), "r")) text += find_xml_child(run, "t").child_value();
  }
  return text;
}

class Workbook {
 public:
  struct Sheet {
    std::string name;
    std::string part;
    bool hidden = false;
  };

  Workbook(std::string_view bytes, std::string source, const Context& context)
      : context_(context), source_(std::move(source)) {
    zip_source_t* buffer = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    zip_.reset(buffer ? zip_open_from_source(buffer, ZIP_RDONLY, nullptr) : nullptr);
    if (!zip_) {
      zip_source_free(buffer);
      throw InputError("{}: the workbook is damaged or truncated", source_);
    }
    if (zip_name_locate(zip_.get(), "xl/workbook.xml", ZIP_FL_NOCASE) < 0) {
      throw InputError("{}: this is a zip file but no .xlsx workbook. Save it as .xlsx or CSV.", source_);
    }
    read_contents();
  }

  [[nodiscard]] const std::vector<Sheet>& get_sheets() const { return sheets_; }

  Table read_sheet(const Sheet& sheet) {
    pugi::xml_document document;
    TableBuilder builder(source_, 0);
    std::uint32_t line = 0;
    for (const pugi::xml_node row : find_xml_child(load_part(sheet.part, document), "sheetData")) {
      line = row.attribute("r").as_uint(line + 1);
      const std::vector<std::string> cells = read_row_cells(row, line);
      builder.add_row(std::vector<std::string_view>(cells.begin(), cells.end()), line);
    }
    return builder.finish_table(context_);
  }

 private:
  void account_unpacked_bytes(std::size_t bytes) {
    if (bytes > max_unpacked_bytes - unpacked_bytes_) {
      throw InputError("{}: the workbook unpacks to more than {} MB, which is the limit. Save it as CSV.", source_,
                       max_unpacked_bytes >> 20);
    }
    unpacked_bytes_ += bytes;
  }

  pugi::xml_node load_part(const std::string& part, pugi::xml_document& document) {
    zip_stat_t stat{};
    if (zip_stat(zip_.get(), part.c_str(), ZIP_FL_NOCASE, &stat) != 0) {
      throw InputError("{}: the workbook is damaged: {:.80} is missing", source_, part);
    }
    account_unpacked_bytes(stat.size);
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(zip_.get(), stat.index, 0),
                                                                  zip_fclose);
    std::string xml(stat.size, '\0');
    char extra_byte = 0;  // libzip tests the checksum only on reaching the end
    if (!file || zip_fread(file.get(), xml.data(), xml.size()) != static_cast<zip_int64_t>(xml.size()) ||
        zip_fread(file.get(), &extra_byte, 1) != 0) {
      throw InputError("{}: the workbook is damaged or encrypted: {:.80} cannot be unpacked", source_, part);
    }
    // A run of rich text may consist of one space.
    const pugi::xml_parse_result result =
        document.load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
    if (!result) throw InputError("{}: {:.80} cannot be read: {}", source_, part, result.description());
    return document.document_element();
  }

  void read_styles(const std::string& part) {
    if (zip_name_locate(zip_.get(), part.c_str(), ZIP_FL_NOCASE) < 0) return;
    pugi::xml_document document;
    const pugi::xml_node styles = load_part(part, document);
    std::map<unsigned, std::string_view> format_codes;
    for (const pugi::xml_node format : find_xml_child(styles, "numFmts"))
      format_codes[format.attribute("numFmtId").as_uint()] = format.attribute("formatCode").value();
    for (const pugi::xml_node style : find_xml_child(styles, "cellXfs")) {
      const unsigned format_id = style.attribute("numFmtId").as_uint();
      is_date_style_.push_back(is_date_format(format_id, format_codes[format_id]));
    }
  }

  void read_contents() {
    pugi::xml_document relations;
    pugi::xml_document document;
    const pugi::xml_node targets = load_part("xl/_rels/workbook.xml.rels", relations);
    const auto resolve_part_name = [](pugi::xml_node relation) {
      const std::string target = relation.attribute("Target").value();
      return target.starts_with('/') ? target.substr(1) : "xl/" + target;
    };
    const pugi::xml_node workbook = load_part("xl/workbook.xml", document);
    is_1904_system_ = find_xml_child(workbook, "workbookPr").attribute("date1904").as_bool();
    for (const pugi::xml_node sheet : find_xml_child(workbook, "sheets")) {
      if (sheets_.size() == 1000) throw InputError("{}: more than 1000 sheets, which is the limit", source_);
      const char* id = sheet.find_attribute([](pugi::xml_attribute a) { return has_name(a.name(), "id"); }).value();
      sheets_.push_back({.name = sheet.attribute("name").value(),
                         .part = resolve_part_name(targets.find_child_by_attribute("Id", id)),
                         .hidden = std::string_view(sheet.attribute("state").as_string("visible")) != "visible"});
    }
    const auto find_relation = [&](std::string_view type) {
      return targets.find_child([&](pugi::xml_node relation) {
        return std::string_view(relation.attribute("Type").value()).ends_with(type);
      });
    };
    const pugi::xml_node styles = find_relation("/styles");
    read_styles(styles ? resolve_part_name(styles) : "xl/styles.xml");
    const pugi::xml_node strings = find_relation("/sharedStrings");
    if (!strings) return;
    for (const pugi::xml_node item : load_part(resolve_part_name(strings), document))
      shared_strings_.push_back(read_rich_text(item));
  }

  std::string read_cell_text(pugi::xml_node cell, std::uint32_t line) {
    const std::string_view type = cell.attribute("t").as_string("n");
    if (type == "inlineStr") return read_rich_text(find_xml_child(cell, "is"));
    const pugi::xml_text value = find_xml_child(cell, "v").text();
    if (value.empty()) {
      // A formula without a cached value must not be read as a blank cell.
      const pugi::xml_node formula = find_xml_child(cell, "f");
      return formula && type != "str" ? std::format("={}", formula.child_value()) : std::string();
    }
    if (type == "b") return value.as_bool() ? "TRUE" : "FALSE";
    if (type == "s") {
      const std::size_t index = value.as_ullong();
      if (index >= shared_strings_.size())
        throw InputError("{}:{}: the workbook is damaged: shared string index {} is out of range", source_, line,
                         index);
      account_unpacked_bytes(shared_strings_[index].size());
      return shared_strings_[index];
    }
    // Excel stores 4.1 as 4.0999999999999996.
    const std::optional<double> number = type == "n" ? parse_number(value.get()) : std::nullopt;
    const std::size_t style = cell.attribute("s").as_uint();
    if (number && style < is_date_style_.size() && is_date_style_[style])
      return format_serial_date(*number, is_1904_system_);
    return number ? format_shortest(*number) : value.get();
  }

  std::vector<std::string> read_row_cells(pugi::xml_node row, std::uint32_t line) {
    std::vector<std::string> cells;
    std::size_t column = 0;
    for (const pugi::xml_node cell : row) {
      if (!has_name(cell.name(), "c")) continue;
      std::size_t explicit_column = 0;
      for (const char* c = cell.attribute("r").value(); *c >= 'A' && *c <= 'Z' && explicit_column <= max_table_columns;
           ++c) {
        explicit_column = 26 * explicit_column + (*c - 'A' + 1);
      }
      column = explicit_column != 0 ? explicit_column : column + 1;
      if (column > max_table_columns)
        throw InputError("{}:{}: the workbook is damaged: a column index exceeds {}", source_, line, max_table_columns);
      std::string text = read_cell_text(cell, line);
      if (text.empty()) continue;
      cells.resize(std::max(cells.size(), column));
      cells[column - 1] = std::move(text);
    }
    account_unpacked_bytes(cells.size());
    return cells;
  }

  const Context& context_;
  std::string source_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> zip_{nullptr, zip_discard};
  std::size_t unpacked_bytes_ = 0;
  std::vector<Sheet> sheets_;
  std::vector<std::string> shared_strings_;
  std::vector<bool> is_date_style_;
  bool is_1904_system_ = false;
};

// Returns 2 for a table with a known header, 1 for any other table, and 0 for notes or an empty sheet.
int score_data_likelihood(const Table& table) {
  const std::vector<std::string> names =
      table.columns | std::views::transform(&Column::name) | std::ranges::to<std::vector>();
  if (table.get_row_count() == 0 || names.size() < 2) return 0;
  return is_probable_header(names) &&
                 std::ranges::any_of(names, [](const auto& n) { return matches_alias(n, observer_names); })
             ? 2
             : 1;
}

}  // namespace

Table parse_xlsx(std::string_view bytes, const std::string& source, const std::string& sheet, const Context& context) {
  Workbook workbook(bytes, source, context);
  std::vector<std::string> names;
  if (!sheet.empty()) {
    for (const Workbook::Sheet& candidate : workbook.get_sheets()) {
      if (convert_to_lowercase(candidate.name) == convert_to_lowercase(sheet)) return workbook.read_sheet(candidate);
      names.push_back(candidate.name);
    }
    throw InputError("{}: no sheet is called '{}'. It has {}.", source, sheet, join_truncated(names));
  }
  Table best{.source = source, .context = &context};
  int best_data_score = -1;
  for (const Workbook::Sheet& candidate : workbook.get_sheets()) {
    if (candidate.hidden) continue;
    Table table = workbook.read_sheet(candidate);
    const int data_score = score_data_likelihood(table);
    if (data_score > best_data_score) {
      best = std::move(table);
      best_data_score = data_score;
      names.clear();
    }
    if (data_score == best_data_score) names.push_back(candidate.name);
  }
  if (names.size() > 1 && best_data_score > 0) {
    throw InputError("{}: several sheets hold tables: {}. Choose one with {}.", source, join_truncated(names),
                     context.get_setting_name(sheet_setting));
  }
  return best;
}

}  // namespace meshjury::tables
