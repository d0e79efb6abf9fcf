#include "analysis/report/page/table.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "analysis/report/plots/text_format.h"
#include "core/text.h"

namespace meshjury::report {
namespace {

struct ColumnFormat {
  std::size_t column = 0;
  NumberFormat digits = NumberFormat::aligned;
  bool numeric = false;
  int decimals = 0;

  [[nodiscard]] std::string format_value(const Cell& cell) const {
    const double* number = std::get_if<double>(&cell);
    if (number == nullptr) return format_cell(cell);
    if (digits == NumberFormat::p_value && *number < 0.001) return "< 0.001";
    return digits == NumberFormat::significant ? format_significant(*number) : format_fixed(*number, decimals);
  }
};

std::vector<ColumnFormat> choose_column_formats(const Table& table) {
  std::vector<ColumnFormat> formats;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    ColumnFormat format{column, table.columns[column].digits};
    double max_magnitude = 0;
    bool all_integers = true;
    for (const auto& row : table.rows) {
      const double* number = std::get_if<double>(&row[column]);
      format.numeric = format.numeric || number != nullptr;
      if (number == nullptr || !std::isfinite(*number)) continue;
      max_magnitude = std::max(max_magnitude, std::abs(*number));
      all_integers = all_integers && *number == std::round(*number);
    }
    format.decimals = format.digits != NumberFormat::aligned ? 3
                      : all_integers                         ? 0
                                                             : choose_decimal_count(max_magnitude);
    if (format.decimals > 6) format.digits = NumberFormat::significant;
    const auto has_value = [&](const std::vector<Cell>& row) { return !format.format_value(row[column]).empty(); };
    if (std::ranges::any_of(table.rows, has_value)) formats.push_back(format);
  }
  return formats;
}

std::string format_latex_number(std::string_view number) {
  std::string text(number);
  if (text.empty()) return "--";
  if (text.starts_with("−")) text.replace(0, std::string_view("−").size(), "$-$");
  if (text.starts_with("< ")) text.replace(0, 2, "$<$\\,");
  return text;
}

}  // namespace

std::string_view get_origin_label(Origin origin) {
  if (origin == Origin::people) return {};
  return origin == Origin::pilot ? "Pilot data" : "Simulated observers, not people";
}

std::string format_as_html(const Table& table, std::size_t max_rows) {
  const std::vector<ColumnFormat> formats = choose_column_formats(table);
  const auto format_element = [&](std::string_view tag, const ColumnFormat& format, const std::string& inner) {
    return std::format("<{0}{1}>{2}</{0}>", tag, format.numeric ? R"( class="n")" : "", inner);
  };
  std::string html = "<table>\n<thead><tr>";
  for (const ColumnFormat& format : formats)
    html += format_element("th", format, escape_markup(table.columns[format.column].title));
  html += "</tr></thead>\n<tbody>\n";
  for (std::size_t row = 0; row < std::min(table.rows.size(), max_rows); ++row) {
    html += table.ruled_rows.contains(row) ? R"(<tr class="ruled">)" : "<tr>";
    for (const ColumnFormat& format : formats) {
      std::string text = escape_markup(format.format_value(table.rows[row][format.column]));
      if (text.empty() && format.numeric) text = "–";
      html += format_element("td", format, table.bold.contains({row, format.column}) ? "<b>" + text + "</b>" : text);
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table>";
}

std::string escape_latex(std::string_view text) {
  constexpr std::string_view special_characters = "\\~^<>|`";
  constexpr const char* names[] = {"backslash", "asciitilde", "asciicircum", "less", "greater", "bar", "asciigrave"};
  std::string result;
  for (const char c : text) {
    if (const std::size_t index = special_characters.find(c); index != std::string_view::npos) {
      result += std::format("\\text{}{{}}", names[index]);
    } else if (std::string_view("&%$#_{}").contains(c)) {
      result += {'\\', c};
    } else if (c == '"') {
      result += "\\texttt{\\char34}";
    } else if (c == '[' || c == '*' || (c == '-' && result.ends_with('-'))) {
      // At the start of a row, [ and * would be parsed as part of the preceding line break command, and hyphens would
      // form a dash.
      result += {'{', '}', c};
    } else {
      result += static_cast<unsigned char>(c) < ' ' || c == '\x7f' ? ' ' : c;
    }
  }
  for (std::size_t position = 0; (position = result.find("−", position)) != std::string::npos;) {
    result.replace(position, std::string_view("−").size(), "$-$");
  }
  return result;
}

std::string format_as_latex(const Table& table, Origin origin) {
  const std::vector<ColumnFormat> formats = choose_column_formats(table);
  std::string alignment;
  std::vector<std::string> cells;
  for (const ColumnFormat& format : formats) {
    alignment += format.numeric ? 'r' : 'l';
    cells.push_back(escape_latex(table.columns[format.column].title));
  }
  const std::string head = "\\toprule\n" + join_strings(cells, " & ") + " \\\\\n\\midrule\n";
  std::string body;
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    cells.clear();
    for (const ColumnFormat& format : formats) {
      const Cell& cell = table.rows[row][format.column];
      const std::string text =
          (std::holds_alternative<double>(cell) ? format_latex_number : escape_latex)(format.format_value(cell));
      cells.push_back(table.bold.contains({row, format.column}) ? "\\textbf{" + text + '}' : text);
    }
    body += (table.ruled_rows.contains(row) ? "\\midrule\n" : "") + join_strings(cells, " & ") + " \\\\\n";
  }
  const std::string caption = std::format("\\caption{{{}{}{}}}", get_origin_label(origin),
                                          origin == Origin::people ? "" : ". ", escape_latex(table.caption));
  if (table.rows.size() > 40) {
    return std::format(
        "% Needs \\usepackage{{booktabs,longtable}}\n{{\\small\n\\begin{{longtable}}{{{0}}}\n{1} "
        "\\\\\n{2}\\endfirsthead\n"
        "{2}\\endhead\n{3}\\bottomrule\n\\end{{longtable}}}}\n",
        alignment, caption, head, body);
  }
  constexpr std::string_view shrunk_to_fit = R"(\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!})";
  return std::format(
      "% Needs \\usepackage{{booktabs,graphicx}}\n\\begin{{table}}\n\\centering\\small\n{}\n{}{{%\n"
      "\\begin{{tabular}}{{{}}}\n{}{}\\bottomrule\n\\end{{tabular}}}}\n\\end{{table}}\n",
      caption, shrunk_to_fit, alignment, head, body);
}

std::string format_as_marked_csv(TextTable table, Origin origin) {
  const std::string mark = origin == Origin::pilot ? "pilot" : "simulated";
  if (origin != Origin::people && !std::ranges::contains(table.columns, mark)) {
    table.columns.push_back(mark);
    for (auto& row : table.rows) row.emplace_back(1.0);
  }
  return format_csv(table);
}

TextTable convert_to_text_table(const Table& table) {
  TextTable result{{}, table.rows};
  for (const Heading& heading : table.columns) result.columns.push_back(heading.title);
  return result;
}

}  // namespace meshjury::report
