#include "analysis/tables/table.h"

#include <cmath>

#include "core/random.h"
#include "tests/analysis/option_context.h"
#include "tests/analysis/tables/workbook.h"
#include "tests/helpers/checks.h"

using namespace meshjury;
using namespace meshjury::test;
using namespace std::string_literals;
using tables::parse_table;
using tables::Table;

namespace {

// Every input format in these tests encodes the same two votes.
void check_two_votes(const std::string& bytes, const tables::ReadOptions& options = {}) {
  CAPTURE(bytes);
  const Table table = parse_table(bytes, "votes", meshjury::test::option_context, options);
  CHECK(table.require_id_column({"observer"}).texts == std::vector<std::string>{"007", "Zoë"});
  CHECK(table.parse_numbers(table.require_column({"score"})) == std::vector<double>{4.1, -2});
}

std::string capture_score_error(const std::string& bytes) {
  return capture_error_message([&] {
    const Table table = parse_table(bytes, "votes.csv", meshjury::test::option_context);
    return table.parse_numbers(table.require_column({"score"}));
  });
}

const std::string shared_strings =
    "<si><t>Observer</t></si><si><t>Score</t></si><si><r><t>Zo</t></r><r><t>ë</t></r><rPh><t>zo</t></rPh></si>";
const std::string vote_rows =
    "<row r='1'><c r='B1' t='inlineStr'><is><t>Study 3</t></is></c></row>"
    "<row r='3'><c r='B3' t='s'><v>0</v></c><c r='D3' t='s'><v>1</v></c></row>"
    "<row r='4'><c r='B4' t='str'><f>A1</f><v>007</v></c><c r='C4' s='2'/><c r='D4'><v>4.0999999999999996</v></c></row>"
    "<x:row><x:c/><x:c t='s'><x:v>2</x:v></x:c><x:c/><x:c><x:v>-2</x:v></x:c></x:row>";

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  for (const char* text : {
           "observer,score\n007,4.1\nZoë,-2\n",
           "\xEF\xBB\xBFObserver;SCORE\r\n007;4,1\r\nZoë;-2\r\n;\r\n",
           "observer\tscore\r007\t4,1\rZoë\t−2",
           "sep=|\nobserver|score\n007|4.1\nZoë|-2.0\n",
           "Votes, final\nExported,today\n\nscore , observer ,\n\n41e-1, 007,\n  \n\"-2\",\"Zoë\",\n",
           "observer,score\n\"=\"\"007\"\"\",\"4,1\"\nZoe\xCC\x88\xC2\xA0,-2\n",
           "observer,score\n007,4.1\nobserver,score\nZoë,-2\nTotal,2.1\n",
       }) {
    check_two_votes(text);
  }
  std::string utf16 = "\xFF\xFE";
  for (const char c : "observer\tscore\r\n007\t4.1\r\nZo\xEB\t-2\r\n"s) utf16 += {c, '\0'};
  check_two_votes(utf16);
  check_two_votes("observer,score\n007,4.1\nZo\x91,-2\n", {.encoding = "macintosh"});
  check_two_votes("Name,Q1,score\n007,4.1,x\nZoë,-2,y\n", {.columns = {"observer=name", "score=Q1"}});
}

TEST_CASE("blank and NA cells are missing, and any other word is an error that names the cell") {
  const Table table = parse_table("id,score\na,\nb,NA\nc,n/a\nd\ne,3\n", "votes.csv", meshjury::test::option_context);
  const std::vector<double> scores = table.parse_numbers(table.columns[1]);
  for (std::size_t row = 0; row < 4; ++row) CHECK(std::isnan(scores[row]));
  CHECK(scores[4] == 3);
  check_contains(capture_score_error("id,score\r\na,4\r\n\r\nb,4?\r\n"),
                 "votes.csv:4, column B ('score'): '4?' is not a number");
  check_contains(capture_score_error("id,score\na,inf\n"), "'inf' is not a number");
}

TEST_CASE("an ambiguous or corrupt table is rejected") {
  check_contains(capture_score_error("id,score\na,\"1,234\"\n"), "may have three decimals");
  check_contains(capture_score_error("id;score\na;1,5\nb;1.234\n"), "votes.csv:3");
  check_contains(capture_score_error("observer,score\na,4\nb,4,5\n"), "votes.csv:3: '5' is in column 3");
  check_contains(capture_score_error("id,score\n\"a,4\nb,5\n"), "votes.csv:2: a quotation mark");
  check_contains(capture_score_error("id,score,Score\na,4,5\n"), "two columns");
  check_contains(capture_score_error(" \n"), "empty");
  check_contains(capture_score_error("\xD0\xCF\x11\xE0...."), ".xls");
  check_contains(capture_score_error(std::string(30'000, ',') + "x\n"), "more than 20000 columns");
}

TEST_CASE("any text round-trips through each CSV dialect") {
  Random random(5);
  const std::vector<std::string> tokens = {"a", "007", ",", ";", "\"", "=1+1", "椅子", "-", "x y", "'"};
  TextTable written{.columns = {"observer", "score"}};
  for (int row = 0; row < 300; ++row) {
    std::string text;
    for (int i = 0; i < 3; ++i) text += tokens[random.draw_index(tokens.size())];
    written.rows.push_back({text, std::round(random.draw_uniform(-5000, 5000)) / 1000});
  }
  const Table direct = tables::convert_to_table(written, "direct", meshjury::test::option_context);
  for (const CsvDialect dialect : {CsvDialect::plain, CsvDialect::excel, CsvDialect::excel_german}) {
    const Table read = parse_table(format_csv(written, dialect), "read", meshjury::test::option_context);
    CHECK(read.columns[0].texts == direct.columns[0].texts);
    CHECK(read.columns[0].codes == direct.columns[0].codes);
    CHECK(read.parse_numbers(read.columns[1]) == direct.parse_numbers(direct.columns[1]));
  }
}

TEST_CASE("a workbook's table is found, and a choice between sheets is left to the user") {
  const std::string notes = "<row><c t='inlineStr'><is><t>Read me</t></is></c></row>";
  check_two_votes(make_workbook({{"Notes", notes}, {"Votes", vote_rows}}, shared_strings));
  const std::string two_labs = make_workbook({{"Lab1", vote_rows}, {"Lab2", vote_rows}}, shared_strings);
  check_contains(capture_score_error(two_labs), "Lab1, Lab2. Choose one with --sheet");
  check_two_votes(two_labs, {.sheet = "lab2"});
}

TEST_CASE("a workbook's errors and uncalculated formulas are not read as blanks") {
  const auto capture_cell_error = [](const std::string& cell) {
    return capture_score_error(make_workbook({{"Votes", vote_rows + "<row r='9'>" + cell + "</row>"}}, shared_strings));
  };
  check_contains(capture_cell_error("<c r='D9' t='e'><v>#DIV/0!</v></c>"), ":9, column D ('Score'): '#DIV/0!'");
  check_contains(capture_cell_error("<c r='D9'><f>1+1</f></c>"), "'=1+1'");
  check_contains(capture_cell_error("<c r='D9' t='s'><v>99</v></c>"), "damaged");
}

TEST_CASE("a workbook that is truncated, altered or declares an excessive size is rejected") {
  std::string workbook = make_workbook({{"Votes", vote_rows}}, shared_strings);
  for (std::size_t size = 4; size < workbook.size(); size += 7)
    check_contains(capture_score_error(workbook.substr(0, size)), "damaged");
  workbook[workbook.find("4.09")] = '5';
  check_contains(capture_score_error(workbook), "damaged");
  check_contains(capture_score_error(make_workbook({{"Votes", vote_rows}}, shared_strings, 4'000'000'000)), "limit");
}

TEST_CASE("a large table, which is parsed in parallel chunks, keeps its order, its ids and its line numbers") {
  constexpr std::size_t row_count = 80'000;
  std::string text = "Study 3\r\nobserver,score\r\n";
  for (std::size_t row = 0; row < row_count; ++row)
    text += "person " + std::to_string(row / 3) + ',' + std::to_string(row % 7) + (row % 10 == 9 ? "\r\n\r\n" : "\r\n");
  REQUIRE(text.size() > 1 << 20);
  const Table table = parse_table(text, "votes.csv", meshjury::test::option_context);
  REQUIRE(table.get_row_count() == row_count);
  const std::vector<double> scores = table.parse_numbers(table.columns[1]);
  std::size_t correct_count = 0;
  for (std::size_t row = 0; row < row_count; ++row) {
    correct_count += table.columns[0].codes[row] == row / 3 &&
                             table.columns[0][row] == "person " + std::to_string(row / 3) && scores[row] == row % 7 &&
                             table.lines[row] == 3 + row + row / 10
                         ? 1
                         : 0;
  }
  CHECK(correct_count == row_count);
  check_contains(capture_score_error(text + "last,4,5\r\n"), "votes.csv:88003: '5' is in column 3");
}

TEST_CASE("thousands separators are accepted where the cell or its column is unambiguous") {
  const auto parse_error_column = [](const std::string& cells) {
    const Table table = parse_table("stimulus\terror\n" + cells, "metrics.csv", meshjury::test::option_context);
    return table.parse_numbers(table.columns[1]);
  };
  const std::vector<double> expected{-1234.5, 12345, 0.25};
  CHECK(parse_error_column("a\t-1,234.5\nb\t12,345\nc\t0.25\n") == expected);
  CHECK(parse_error_column("a\t-1.234,5\nb\t12.345\nc\t0,25\n") == expected);
  CHECK(parse_error_column("a\t\u22121\u00A0234,5\nb\t12'345\nc\t０．２５\n") == expected);
  CHECK(parse_error_column("a\t1,234,567\nb\t1,234\n") == std::vector<double>{1234567, 1234});
  for (const char* ambiguous : {"a\t1,234\n", "a\t12,34.5\n", "a\t1 23\n", "a\t1.2.3\n", "a\t2²\n"})
    check_contains(capture_error_message([&] { return parse_error_column(ambiguous); }), "metrics.csv:2");
}

TEST_CASE("three digits after a mark are decimals only if the table shows it") {
  const auto parse_first_score = [](const std::string& text) {
    const Table table = parse_table(text, "votes.csv", meshjury::test::option_context);
    return table.parse_numbers(table.require_column({"score"}))[0];
  };
  CHECK(parse_first_score("id;score;sd\na;2.088;0.5\n") == 2.088);
  CHECK(parse_first_score("id\tscore\tsd\na\t2,088\t0,5\n") == 2.088);
  CHECK(parse_first_score("id;score\na;2,088\n") == 2.088);
  CHECK(parse_first_score("id,score\na,2.088\n") == 2.088);
  for (const char* text : {"id;score\na;2.088\nb;950\n", "id\tscore\tsd\na\t2.088\t0,5\n"})
    check_contains(capture_score_error(text), "'2.088' may have three decimals");
}

TEST_CASE("a row of group names above the header is skipped") {
  CHECK(parse_table("Details,Values\nstimulus,mine\ncat,0.3\ndog,0.4\n", "metrics.csv", meshjury::test::option_context)
            .columns[1]
            .name == "mine");
}
