#pragma once

#include <string>
#include <utility>
#include <vector>

#include "analysis/report/page/table.h"
#include "analysis/report/plots/canvas.h"

namespace meshjury::report {

// All text here is plain text. It is escaped when it is written.

struct Figure {
  std::string name;  ///< file name stem; sanitised when the file is written
  std::string caption;
  Drawing drawing;
};

/// Prose with placeholders that the researcher must fill in.
struct Paragraph {
  struct TextRun {
    std::string text;
    bool is_placeholder = false;
  };
  std::vector<TextRun> runs;

  /// Both insert a space before the appended text.
  Paragraph& append_text(std::string text);
  Paragraph& append_placeholder(std::string description);

  /// Returns the text with "[FILL IN: ...]" for each placeholder.
  [[nodiscard]] std::string format_plain_text() const;
};

/// Empty text, a table without rows and an empty drawing are not added, and a section without blocks is not shown.
struct Section {
  enum class Kind { paragraph, figure, table };

  std::string title;
  std::vector<Paragraph> paragraphs;
  std::vector<Figure> figures;
  std::vector<Table> tables;
  std::vector<Kind> order;

  void append_text(const std::string& text);
  void add_block(Paragraph paragraph);
  void add_block(Figure figure);
  void add_block(Table table);
};

/// One entry of the summary at the top of the page.
struct Finding {
  std::string question;
  std::string answer;
  std::vector<std::string> details;
};

struct Page {
  std::string title;
  std::string subtitle;
  Origin origin = Origin::people;
  std::vector<Finding> findings;
  std::vector<std::string> notes;  ///< what was assumed or omitted
  std::vector<Section> sections;
  std::vector<std::pair<std::string, TextTable>> data_files;  ///< machine-readable CSV files, written next to the page
  std::string methods_text;                                   ///< for methods.txt
};

struct OutputFile {
  std::string path;  ///< relative to the report's directory, at most one subdirectory deep
  std::string bytes;
};

/// Returns figures/*.pdf, figures/*.svg, tables/*.csv, tables/*.tex, the data files and, last, the self-contained
/// report.html.
std::vector<OutputFile> render_page_files(const Page& page);

}  // namespace meshjury::report
