#include <format>

#include "analysis/results/validation_input.h"
#include "analysis/tables/cell_formats.h"
#include "analysis/tables/concatenation.h"
#include "core/random.h"
#include "tests/analysis/option_context.h"
#include "tests/analysis/results/helpers.h"

using namespace meshjury;
using namespace meshjury::test;

namespace {

results::Analysis analyze_variant(std::string_view csv, const tables::ReadOptions& reading = {}) {
  return test::analyze_table(tables::parse_table(csv, "votes.csv", test::option_context, reading));
}

void check_variant_error(std::string_view csv, std::string_view expected, const tables::ReadOptions& reading = {}) {
  check_contains(capture_error_message([&] { analyze_variant(csv, reading); }), expected);
}

results::Analysis analyze_parts(const std::vector<std::string>& texts, tables::SharedIds shared_ids = {}) {
  std::vector<tables::Table> parts;
  parts.reserve(texts.size());
  for (const std::string& text : texts)
    parts.push_back(tables::parse_table(text, std::format("pc{}/votes.csv", parts.size() + 1), test::option_context));
  return test::analyze_table(tables::concatenate_tables(std::move(parts), shared_ids));
}

// Six observers rate four stimuli twice. `format_label` gets the repetition and the row's index.
template <typename FormatLabel>
std::string make_repeated_votes(std::string_view column, int second_offset, FormatLabel format_label) {
  Random random(3);
  std::string text = std::format("observer,stimulus,score,{}\n", column);
  for (int row = 0; row < 48; ++row) {
    const int repetition = row % 2;
    const int stimulus = row / 2 % 4;
    text += std::format("u{},m{},{},{}\n", row / 8, stimulus,
                        20 + 10 * stimulus + random.draw_index(15) + repetition * second_offset,
                        format_label(repetition, row));
  }
  return text;
}

// `format_cells` gets the score and the half-width of its interval.
template <typename FormatCells>
results::ValidationInput read_score_variant(std::string_view header, FormatCells format_cells,
                                            const tables::ReadOptions& reading = {}) {
  Random random(2);
  std::string text = std::format("stimulus,mos,mine,{}\n", header);
  for (int row = 0; row < 20; ++row) {
    const double score = std::round(random.draw_uniform(150, 450)) / 100;
    text += std::format("s{},{},{},{}\n", row, score, score + 0.05 * random.draw_normal(),
                        format_cells(score, 0.2 + 0.05 * (row % 4)));
  }
  return results::read_scores(tables::parse_table(text, "scores.csv", test::option_context, reading));
}

}  // namespace

TEST_CASE("table variants: codes are found and declared in marks, grades, traces and choices") {
  const std::string marks = "observer,stimulus,reference_mark,test_mark\nu1,a,90,60\nu2,a,80,-1\nu3,a,85,45\n";
  check_variant_error(marks, "votes.csv:3, column D");
  CHECK(analyze_variant(marks, {.missing_codes = {"-1"}}).stimuli[0].estimate.score == 35);
  const std::string grades = "observer,a,b,grade\nu1,x,y,-1\nu2,y,x,99\nu3,x,y,-2\nu4,x,y,0\n";
  check_variant_error(grades, "--missing=99");
  CHECK(analyze_variant(grades, {.missing_codes = {"99"}}).stimuli[0].estimate.score == -1);
  std::string traces = "observer,stimulus,time_s,score\n";
  for (int second = 0; second < 30; ++second)
    traces += std::format("u1,a,{},{}\n", second, second == 15 ? -999 : second < 5 ? 40 : 60);
  check_variant_error(traces, "--missing=-999");
  CHECK(analyze_variant(traces, {.missing_codes = {"-999"}}).stimuli[0].estimate.score == 60);
  CHECK(analyze_variant("observer,a,b,a_wins\n9,x,y,1\n9,x,y,0\n9,x,y,9\n", {.missing_codes = {"9"}}).response_count ==
        2);
  CHECK(analyze_variant("observer,stimulus,score\n0,x,skip\n1,x,0\n2,x,4\n", {.missing_codes = {"0", "skip"}})
            .response_count == 1);
  check_variant_error("mesh,u1,u2,u3\na,-9,4,3\nb,1,99,2\n", "--missing=-9,99");
}

TEST_CASE("table variants: several summaries on both axes are left out") {
  const results::Analysis analysis = analyze_variant(
      "stimulus,ann,bob,Max,dee,Ø,Streuung,Anzahl\n"
      "a,1,2,2,2,1.75,0.50,4\nb,3,2,4,4,3.25,0.96,4\nc,5,4,5,5,4.75,0.50,4\nd,2,1,1,1,1.25,0.50,4\ne,4,3,3,5,3.75,0.96,"
      "4\n"
      "alle,3.0,2.4,3.0,3.4,,,\n");
  CHECK(analysis.observers.size() == 4);
  CHECK(analysis.stimuli.size() == 5);
}

TEST_CASE("table variants: repetitions pass, and questions or conditions do not") {
  const auto format_counter = [](int repetition, int) { return repetition + 1; };
  CHECK(analyze_variant(make_repeated_votes("take", 0, format_counter)).response_count == 48);
  CHECK(analyze_variant(make_repeated_votes("nr", 0, [](int, int row) { return row % 8; })).response_count == 48);
  CHECK(analyze_variant(make_repeated_votes("when", 0, [](int day, int) {
          return std::format("2026-03-0{}", day + 1);
        })).response_count == 48);
  check_variant_error(make_repeated_votes("scale", 30, format_counter), "--where scale=1");
  const std::string questions = make_repeated_votes("asked", 0, [](int i, int) { return i == 0 ? "shape" : "colour"; });
  check_variant_error(questions, "--where asked=shape");
  CHECK(analyze_variant(questions, {.row_filters = {"asked=colour"}}).response_count == 24);
  CHECK(analyze_variant(questions, {.ignored_names = {"asked"}}).response_count == 48);
  CHECK(analyze_variant(questions, {.columns = {"stimulus=stimulus", "stimulus=asked"}}).stimuli.size() == 8);
  check_variant_error(questions, "The column has: shape", {.row_filters = {"asked=size"}});
  check_variant_error(questions, "only ids can be combined", {.columns = {"score=score", "score=asked"}});
}

TEST_CASE("table variants: counted wins give 1 JOD for 75%") {
  for (const char* csv :
       {",x,y\nx,-,6\ny,2,-\n", "wins;y;x;Total\nx;4,5;X;4,5\ny;X;1,5;1,5\n", "id,1,2\n1,0,3\n2,1,0\n",
        "observer,stimulus,x,y\nu1,x,,2\nu1,y,0,\nu2,x,,1\nu2,y,1,\n", "winner,loser,count\nx,y,9\ny,x,3\n"}) {
    CAPTURE(std::string(csv));
    CHECK(analyze_variant(csv).stimuli.at(0).estimate.score == doctest::Approx(0.5).epsilon(1e-4));
  }
  check_variant_error(",x,y\nx,0,0.75\ny,0.25,0\n", "Multiply proportions");
  check_variant_error(",x,y\nx,0,9e8\ny,1,0\n", "limit");
  CHECK(analyze_variant("id,1,2\n1,4,3\n2,1,2\n").has_details<results::RatingDetails>());
}

TEST_CASE("table variants: files are concatenated without confusing their observers") {
  CHECK(analyze_parts({"stimulus,score\na,1\n", "Rating;Stimulus\n2,5;a\n"}).observers.at(1).observer == "pc2/votes");
  for (const std::vector<std::string>& texts :
       std::vector<std::vector<std::string>>{{"observer,stimulus,score\nu1,a,1\n", "subject,stimulus,score\nu1,a,2\n"},
                                             {"mesh,u1\na,1\n", "mesh,u1\na,2\n"}}) {
    check_contains(capture_error_message([&] { analyze_parts(texts); }), "pc2/votes.csv:2");
    CHECK(analyze_parts(texts, tables::SharedIds::same).observers.size() == 1);
    CHECK(analyze_parts(texts, tables::SharedIds::different).observers.size() == 2);
    check_contains(capture_error_message([&] { analyze_parts({texts[0], texts[0]}); }), "same rows");
  }
  CHECK(analyze_parts({"mesh,u1\na,1\nb,4\n", "mesh,u2\nb,5\na,2\n"}).stimuli.at(1).estimate.score == 4.5);
}

TEST_CASE("table variants: an interval under any name is no metric, and a close metric stays one") {
  const auto format_bounds = [](double score, double width) {
    return std::format("{:.2f},{:.2f}", score + width, score - width);
  };
  const auto format_width = [](double, double width) { return width; };
  const auto format_spread = [](double, double width) { return std::format("25,{},{}", width * 5 / 1.96, width); };
  for (const results::ValidationInput& input :
       {read_score_variant("oben,unten", format_bounds), read_score_variant("95% conf.", format_width),
        read_score_variant("num_votes,MOS stdev,delta", format_spread),
        read_score_variant("delta", format_width, {.columns = {"ci95=delta"}})}) {
    CHECK(input.metrics == std::vector<std::string>{"mine"});
    CHECK(input.rows[1].ci95 == doctest::Approx(0.25));
  }
  check_contains(capture_error_message([&] { read_score_variant("delta", format_width); }), "--columns ci95=delta");
  CHECK(read_score_variant("delta", format_width, {.confirmed_names = {"delta"}}).metrics.size() == 2);
  const auto format_failure = [](double score, double width) { return width > 0.32 ? -1 : score / 5; };
  check_contains(capture_error_message([&] { read_score_variant("other", format_failure); }), "--missing=-1");
  CHECK(std::isnan(read_score_variant("other", format_failure, {.missing_codes = {"-1"}}).rows[3].values[1]));
}

TEST_CASE("table variants: text that is not UTF-8 needs its encoding") {
  const std::string polish = "observer,stimulus,score\nu1,a,4\nPawe\xB3,a,5\n";
  check_variant_error(polish, "votes.csv:3: the text is not valid UTF-8 at character 5");
  check_variant_error(polish, "--encoding");
  CHECK(analyze_variant(polish, {.encoding = "windows-1250"}).observers[0].observer == "Paweł");
}

TEST_CASE("table variants: date formats are told from number formats") {
  for (const char* code : {"d-mmm", "[$-407]DD.MM.YYYY", "[h]:mm"}) CHECK(tables::is_date_format(164, code));
  for (const char* code : {"General", "0.00\" ms\"", "[Red]0.0\\d", "0.00E+00"})
    CHECK_FALSE(tables::is_date_format(164, code));
  CHECK(tables::format_serial_date(0.5, true) == "1904-01-01 12:00:00");
}
