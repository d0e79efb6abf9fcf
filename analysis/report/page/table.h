#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/text_table.h"

namespace meshjury::report {

/// The source of a page's responses. Any value but `people` is marked on the page and in each of its files.
enum class Origin { people, pilot, simulated };

/// Returns "Simulated observers, not people", "Pilot data" or an empty string.
std::string_view get_origin_label(Origin origin);

/// How a column's numbers are rounded for reading. CSV keeps all digits.
enum class NumberFormat {
  aligned,      ///< three significant digits for the largest value and as many decimals for the rest; none if all are
                ///< integers
  significant,  ///< three significant digits for each
  correlation,  ///< three decimals
  p_value
};

struct Heading {
  Heading(std::string text, NumberFormat rounding = NumberFormat::aligned) : title(std::move(text)), digits(rounding) {}
  Heading(const char* text) : title(text) {}

  std::string title;
  NumberFormat digits = NumberFormat::aligned;
};

/// The one source of a table's HTML, CSV and LaTeX.
struct Table {
  std::string name;  ///< file name stem; sanitised when the files are written
  std::string caption;
  std::vector<Heading> columns;
  std::vector<std::vector<Cell>> rows;
  std::set<std::pair<std::size_t, std::size_t>> bold;  ///< row and column
  std::set<std::size_t> ruled_rows;                    ///< each has a line above it

  /// A long table is collapsed on the page and omitted from print. A minor table is collapsed at fewer rows, and a main
  /// table is printed even when collapsed.
  enum class Priority { minor, normal, main } priority = Priority::normal;
};

/// Returns the <table> element, without the caption. Empty columns are omitted, as they are in LaTeX.
std::string format_as_html(const Table& table, std::size_t max_rows);

/// Needs the packages booktabs and graphicx, or above 40 rows booktabs and longtable.
std::string format_as_latex(const Table& table, Origin origin);
std::string escape_latex(std::string_view text);

/// Unless the data are people's, a last column `simulated` or `pilot` says so.
std::string format_as_marked_csv(TextTable table, Origin origin);
TextTable convert_to_text_table(const Table& table);

}  // namespace meshjury::report
