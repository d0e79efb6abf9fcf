#include <cmath>

#include "analysis/report/page/report_directory.h"
#include "core/hash.h"
#include "tests/helpers/checks.h"
#include "tests/helpers/temporary_directory.h"

using namespace meshjury;

TEST_CASE("report: a table gives the same values as HTML, LaTeX and CSV") {
  const report::Table table{"t",
                            "50% of a_b",
                            {"Id", "Score", {"p", report::NumberFormat::p_value}},
                            {{"007", -1.2345, 0.00002}, {"[x] & <b>", 12.0, NAN}},
                            {{1, 1}}};
  test::check_contains(report::format_as_html(table, 10),
                       "<tr><td>007</td><td class=\"n\">−1.2</td><td class=\"n\">&lt; 0.001</td></tr>\n"
                       "<tr><td>[x] &amp; &lt;b&gt;</td><td class=\"n\"><b>12.0</b></td><td class=\"n\">–</td></tr>");
  const std::string latex = report::format_as_latex(table, report::Origin::pilot);
  test::check_contains(latex, "\\caption{Pilot data. 50\\% of a\\_b}");
  test::check_contains(latex, "\\begin{tabular}{lrr}");
  test::check_contains(
      latex, "007 & $-$1.2 & $<$\\,0.001 \\\\\n{}[x] \\& \\textless{}b\\textgreater{} & \\textbf{12.0} & -- \\\\");
  CHECK(report::format_as_marked_csv(report::convert_to_text_table(table), report::Origin::simulated) ==
        "Id,Score,p,simulated\n007,-1.2345,2e-05,1\n[x] & <b>,12,,1\n");
}

TEST_CASE("report: no text becomes a LaTeX command") {
  CHECK(report::escape_latex("\\input{x}$^^5c#~\n--") ==
        "\\textbackslash{}input\\{x\\}\\$\\textasciicircum{}\\textasciicircum{}5c\\#\\textasciitilde{} -{}-");
  CHECK(report::escape_latex("O'Brien 椅子") == "O'Brien 椅子");
}

TEST_CASE("report: CSV is plain unless a spreadsheet would evaluate some text") {
  CHECK(report::format_as_marked_csv({{"id"}, {{"-3"}}}, report::Origin::people) == "id\n-3\n");
  CHECK(report::format_as_marked_csv({{"id"}, {{"=1+1"}}}, report::Origin::people) == "id\n\"=\"\"=1+1\"\"\"\n");
}

TEST_CASE("report: writing into a directory") {
  const test::TemporaryDirectory directory;
  const auto write_report = [&](const std::vector<report::OutputFile>& files,
                                const std::vector<fs::path>& inputs = {}) {
    return report::write_report_directory(directory / "out", files, inputs);
  };
  write_report({{"figures/old.svg", "old"}, {"scores.csv", "1"}, {"report.html", "first"}});
  directory.create_file("out/figures/mine.svg", "mine");

  SUBCASE("replaces the earlier report and leaves the user's files") {
    CHECK(write_report({{"figures/new.svg", "new"}, {"report.html", "second"}}).empty());
    CHECK(directory.read_contents("out/report.html") == "second");
    CHECK_FALSE(fs::exists(directory / "out/figures/old.svg"));
    CHECK(directory.read_contents("out/figures/mine.svg") == "mine");
  }
  SUBCASE("keeps an earlier figure that was edited, and names it") {
    directory.create_file("out/figures/old.svg", "edited");
    CHECK(write_report({{"report.html", "second"}}) == std::vector<std::string>{"figures/old.svg"});
    CHECK(directory.read_contents("out/figures/old.svg") == "edited");
  }
  SUBCASE("writes nothing if a user's file or an edited file would be overwritten") {
    directory.create_file("out/figures/old.svg", "edited");
    const std::string message = test::capture_error_message(
        [&] { write_report({{"report.html", "second"}, {"figures/mine.svg", "x"}, {"figures/old.svg", "x"}}); });
    test::check_contains(message, "figures/mine.svg");
    test::check_contains(message, "figures/old.svg");
    CHECK(directory.read_contents("out/report.html") == "first");
    CHECK(directory.read_contents("out/figures/mine.svg") == "mine");
  }
  SUBCASE("neither replaces nor removes an input") {
    test::check_contains(
        test::capture_error_message([&] { write_report({{"scores.csv", "2"}}, {directory / "out/scores.csv"}); }),
        "is an input");
    write_report({{"report.html", "second"}}, {directory / "out/scores.csv"});
    CHECK(directory.read_contents("out/scores.csv") == "1");
  }
  SUBCASE("removes nothing outside the directory, even if the manifest lists it") {
    directory.create_file("thesis.tex", "thesis");
    directory.create_file("out/.meshjury-report", hash_bytes("thesis") + "  ../thesis.tex\n" + hash_bytes("thesis") +
                                                      "  figures/../../thesis.tex\n");
    write_report({{"figures/new.svg", "new"}});
    CHECK(directory.read_contents("thesis.tex") == "thesis");
  }
}
