#include "analysis/report/page/page.h"

#include <format>
#include <future>
#include <set>
#include <utility>

#include <kainjow/mustache.hpp>

#include "analysis/report/plots/pdf_writer.h"
#include "analysis/report/plots/svg_writer.h"
#include "analysis/report/plots/text_format.h"
#include "core/files.h"
#include "core/resources.h"

namespace meshjury::report {
namespace {

using Data = kainjow::mustache::data;

constexpr std::size_t max_printed_rows = 400;
constexpr std::size_t max_html_rows = 5000;

Data make_template_object(std::initializer_list<std::pair<const char*, std::string_view>> texts) {
  Data object;
  for (const auto& [key, text] : texts) {
    if (!text.empty()) object.set(key, std::string(text));
  }
  return object;
}

Data make_template_list(const std::vector<std::string>& texts) {
  Data list(Data::type::list);
  for (const std::string& text : texts) list.push_back(text);
  return list;
}

// Numbers the figures and tables, and collects their files.
class PageWriter {
 public:
  explicit PageWriter(Origin origin) : origin_(origin) {}

  Data render_blocks(const Section& section) {
    Data blocks(Data::type::list);
    auto paragraph = section.paragraphs.begin();
    auto figure = section.figures.begin();
    auto table = section.tables.begin();
    for (const Section::Kind kind : section.order) {
      if (kind == Section::Kind::paragraph) blocks.push_back(Data("paragraph", render_block(*paragraph++)));
      if (kind == Section::Kind::figure) blocks.push_back(Data("figure", render_block(*figure++)));
      if (kind == Section::Kind::table) blocks.push_back(Data("table", render_block(*table++)));
    }
    return blocks;
  }

  std::vector<OutputFile> files;
  std::vector<std::string> pdf_paths;  // in the order of the figures

 private:
  std::string reserve_unique_path(const std::string& directory, const std::string& name) {
    std::string path = directory + make_safe_file_name(name);
    for (int copy = 2; !paths_.insert(path).second; ++copy) {
      path = std::format("{}{}-{}", directory, make_safe_file_name(name), copy);
    }
    return path;
  }

  static Data render_block(const Paragraph& paragraph) {
    Data runs(Data::type::list);
    for (const auto& [text, is_placeholder] : paragraph.runs)
      runs.push_back(make_template_object({{is_placeholder ? "gap" : "text", text}}));
    return {"pieces", runs};
  }

  Data render_block(const Figure& figure) {
    const std::string path = reserve_unique_path("figures/", figure.name);
    pdf_paths.push_back(path + ".pdf");
    files.push_back(
        {path + ".svg", format_as_svg(frame_drawing(figure.drawing, get_origin_label(origin_)), figure.caption)});
    return make_template_object({{"number", std::to_string(++figure_count_)},
                                 {"caption", figure.caption},
                                 {"path", path},
                                 {"svg", files.back().bytes}});
  }

  Data render_block(const Table& table) {
    const std::string path = reserve_unique_path("tables/", table.name);
    files.push_back({path + ".csv", format_as_marked_csv(convert_to_text_table(table), origin_)});
    files.push_back({path + ".tex", format_as_latex(table, origin_)});
    const std::size_t row_count = table.rows.size();
    const std::size_t max_expanded_rows = table.priority == Table::Priority::minor ? 8 : 30;
    const std::string collapsed_summary = row_count <= max_expanded_rows ? ""
                                          : row_count <= max_html_rows
                                              ? std::format("{} rows", row_count)
                                              : std::format("The first {} of {} rows", max_html_rows, row_count);
    return make_template_object(
        {{"number", std::to_string(++table_count_)},
         {"caption", table.caption},
         {"path", path},
         {"folded", collapsed_summary},
         {"printed", table.priority == Table::Priority::main && row_count <= max_printed_rows ? "yes" : ""},
         {"html", format_as_html(table, max_html_rows)}});
  }

  Origin origin_;
  std::set<std::string> paths_;
  int figure_count_ = 0;
  int table_count_ = 0;
};

std::vector<std::string> format_figures_as_pdf(const Page& page) {
  const std::string_view origin_label = get_origin_label(page.origin);
  std::vector<std::string> documents;
  for (const Section& section : page.sections) {
    for (const Figure& figure : section.figures)
      documents.push_back(format_as_pdf(frame_drawing(figure.drawing, origin_label), origin_label));
  }
  return documents;
}

}  // namespace

Paragraph& Paragraph::append_text(std::string text) {
  if (text.empty()) return *this;
  const bool omits_space = runs.empty() || text.front() == '.' || text.front() == ',';
  runs.push_back({omits_space ? std::move(text) : ' ' + text});
  return *this;
}

Paragraph& Paragraph::append_placeholder(std::string description) {
  if (!runs.empty()) runs.push_back({" "});
  runs.push_back({std::move(description), true});
  return *this;
}

std::string Paragraph::format_plain_text() const {
  std::string text;
  for (const TextRun& run : runs) text += run.is_placeholder ? "[FILL IN: " + run.text + ']' : run.text;
  return text;
}

void Section::append_text(const std::string& text) { add_block(Paragraph().append_text(text)); }

void Section::add_block(Paragraph paragraph) {
  if (paragraph.runs.empty()) return;
  paragraphs.push_back(std::move(paragraph));
  order.push_back(Kind::paragraph);
}

void Section::add_block(Figure figure) {
  if (figure.drawing.elements.empty()) return;
  char& first = figure.caption.front();  // it may start with the name of a score, such as log-worth
  if (first >= 'a' && first <= 'z') first += 'A' - 'a';
  figures.push_back(std::move(figure));
  order.push_back(Kind::figure);
}

void Section::add_block(Table table) {
  if (table.rows.empty()) return;
  tables.push_back(std::move(table));
  order.push_back(Kind::table);
}

std::vector<OutputFile> render_page_files(const Page& page) {
  // The PDFs are written concurrently with the other files, but on one thread, because Cairo's font caches are
  // process-wide.
  auto pdf_future = std::async(std::launch::async, [&] { return format_figures_as_pdf(page); });
  PageWriter writer(page.origin);
  Data findings(Data::type::list);
  for (const Finding& finding : page.findings) {
    Data item = make_template_object({{"question", finding.question}, {"answer", finding.answer}});
    item.set("details", make_template_list(finding.details));
    findings.push_back(item);
  }
  Data sections(Data::type::list);
  for (const Section& section : page.sections) {
    if (section.order.empty()) continue;
    Data item = make_template_object(
        {{"heading", section.title}, {"anchor", std::format("s{}", sections.list_value().size() + 1)}});
    item.set("blocks", writer.render_blocks(section));
    sections.push_back(item);
  }
  Data data_files(Data::type::list);
  for (const auto& [name, table] : page.data_files) {
    writer.files.push_back({name, format_as_marked_csv(table, page.origin)});
    data_files.push_back(name);
  }
  if (!page.methods_text.empty()) {
    writer.files.push_back({"methods.txt", page.methods_text + '\n'});
    data_files.push_back("methods.txt");
  }

  Data template_data = make_template_object({{"title", page.title},
                                             {"subtitle", page.subtitle},
                                             {"stamp", get_origin_label(page.origin)},
                                             {"version", get_program_version()},
                                             {"css", get_resource("analysis/report/page/report.css")}});
  template_data.set("simulated", page.origin == Origin::simulated);
  template_data.set("has_notes", !page.notes.empty());
  template_data.set("notes", make_template_list(page.notes));
  template_data.set("findings", findings);
  template_data.set("sections", sections);
  template_data.set("data_files", data_files);
  kainjow::mustache::mustache html{std::string(get_resource("analysis/report/page/report.mustache"))};
  html.set_custom_escape([](const std::string& text) { return escape_markup(text); });
  std::string html_text = html.render(template_data);
  std::vector<std::string> pdfs = pdf_future.get();
  for (std::size_t i = 0; i < pdfs.size(); ++i) writer.files.push_back({writer.pdf_paths.at(i), std::move(pdfs[i])});
  writer.files.push_back({"report.html", std::move(html_text)});
  return std::move(writer.files);
}

}  // namespace meshjury::report
