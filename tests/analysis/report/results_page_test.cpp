#include "analysis/report/sections/results_page.h"

#include <algorithm>
#include <format>
#include <set>

#include <pugixml.hpp>

#include "core/random.h"
#include "tests/analysis/option_context.h"
#include "tests/analysis/results/helpers.h"
#include "tests/helpers/checks.h"

using namespace meshjury;

namespace {

std::vector<std::string> make_special_character_ids() {
  return {"<script>", "=1+1", "a_b & 50%", "O'Brien", "椅子", "../../up", "{{css}}"};
}

results::Analysis analyze_text_table(const TextTable& table, const results::Options& options = {}) {
  return test::analyze_table(tables::convert_to_table(table, "votes.csv", test::option_context), options);
}

// Codec b is a grade above codec a, and each level is a grade above the last.
TextTable make_graded_votes(int observer_count, int content_count) {
  TextTable table{{"observer", "stimulus", "content", "score", "codec", "level"}};
  for (int observer = 0; observer < observer_count; ++observer) {
    for (int content = 0; content < content_count; ++content) {
      for (const int codec : {0, 1}) {
        for (const int level : {1, 2, 3}) {
          table.rows.push_back({std::format("o{}", observer), std::format("c{}_{}{}", content, "ab"[codec], level),
                                std::format("c{}", content),
                                1.0 * (level + codec + ((observer * (content + 1) + level * codec) % 3 == 0 ? 1 : 0)),
                                std::string(1, "ab"[codec]), 1.0 * level});
        }
      }
    }
  }
  return table;
}

// Returns a table for each kind of response, in which every id, content and factor has special characters.
std::vector<TextTable> make_special_character_responses() {
  const std::vector<std::string> ids = make_special_character_ids();
  TextTable votes{{"observer", "stimulus", "content", "score", "../<script>", "simulated"}};
  TextTable traces{{"observer", "stimulus", "content", "time_s", "score", "simulated"}};
  TextTable namings{{"observer", "stimulus", "content", "time_s", "correct", "../<script>", "simulated"}};
  TextTable choices{{"observer", "content", "a", "b", "winner", "simulated"}};
  TextTable rankings{{"observer", "content", "trial", "stimulus", "rank", "simulated"}};
  TextTable thresholds{{"observer", "content", "trial", "level", "correct", "simulated"}};
  Random random(3);
  for (const std::string& observer : ids) {
    std::vector<double> ranks{1, 2, 3, 4, 5, 6, 7};
    random.shuffle_items(ranks);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const auto step = static_cast<double>(i + 1);
      votes.rows.push_back(
          {observer, ids[i], ids[i % 2], 1.0 + static_cast<double>(random.draw_index(5)), ids[i / 2], 1.0});
      namings.rows.push_back({observer, ids[i], ids[i % 2], random.draw_uniform(0.5, 0.9),
                              random.draw_bernoulli(0.9) ? 1.0 : 0.0, ids[i / 2], 1.0});
      rankings.rows.push_back({observer, ids[0], 1.0, ids[i], ranks[i], 1.0});
      for (int sample = 0; sample < 60; ++sample)
        traces.rows.push_back({observer, ids[i], ids[0], sample / 2.0, random.draw_uniform(20, 80), 1.0});
      for (std::size_t j = 0; j < i; ++j) {
        choices.rows.push_back({observer, ids[0], ids[i], ids[j], ids[random.draw_bernoulli(0.7) ? i : j], 1.0});
        thresholds.rows.push_back({observer, ids[0], static_cast<double>(i * 7 + j), step,
                                   random.draw_bernoulli(0.35 + step / 11) ? 1.0 : 0.0, 1.0});
      }
    }
  }
  return {votes, traces, namings, choices, rankings, thresholds};
}

void check_files(const std::vector<report::OutputFile>& files) {
  std::set<std::string> paths;
  for (const auto& [path, bytes] : files) {
    CAPTURE(path);
    CHECK(paths.insert(path).second);
    CHECK(path.find("../") == std::string::npos);
    CHECK(std::ranges::count(path, '/') <= 1);
    if (path.ends_with(".pdf")) continue;  // compressed streams can contain any bytes
    for (const char* word : {"\"nan", "nan,", "nan ", ">nan", "-nan", "inf,", "\"inf", ">inf"})
      CHECK_MESSAGE(bytes.find(word) == std::string::npos, word);
    if (!path.ends_with(".csv") && !path.ends_with(".txt")) CHECK(bytes.find("<script") == std::string::npos);
    if (path.ends_with(".csv")) CHECK((!bytes.contains(",=1+1") && !bytes.contains("\n=1+1")));
    if (path.ends_with(".tex")) CHECK(bytes.find("a_b") == std::string::npos);
    if (path.ends_with(".svg")) CHECK(pugi::xml_document().load_string(bytes.c_str()));
  }
}

}  // namespace

TEST_CASE("report: the first finding names the better level, in the score's direction") {
  const TextTable votes = make_graded_votes(12, 6);
  const report::Page page = report::make_results_page(analyze_text_table(votes, {.screening = "none"}));
  test::check_contains(page.findings[0].answer, "For codec, b is better than a");
  test::check_contains(page.findings[0].details.back(), "b, level 3: MOS 4.");
  test::check_contains(page.findings[1].answer, "12 observers");
  test::check_contains(page.methods_text, "[FILL IN: the display");
  CHECK(page.origin == report::Origin::people);

  const report::Page reversed =
      report::make_results_page(analyze_text_table(votes, {.screening = "none", .higher_is_better = false}));
  test::check_contains(reversed.findings[0].answer, "For codec, a is better than b");
  test::check_contains(reversed.findings[0].details.back(), "a, level 1: ");
}

TEST_CASE("report: it claims no more than was tested") {
  // Without factors, stimuli are tested only against those of their own content.
  TextTable votes = make_graded_votes(12, 12);
  votes.columns.resize(4);
  for (auto& row : votes.rows) row.resize(4);
  const results::Analysis analysis = test::analyze_table(
      tables::convert_to_table(votes, "/home/someone/votes.csv", test::option_context), {.screening = "none"});
  const report::Page page = report::make_results_page(analysis);
  test::check_contains(page.findings[0].details[0], "that it was tested against");
  CHECK(report::render_page_files(page).back().bytes.find("someone") == std::string::npos);

  const TextTable close{
      {"observer", "stimulus", "score"},
      {{"p", "a", 3.0}, {"p", "b", 2.0}, {"q", "a", 2.0}, {"q", "b", 4.0}, {"r", "a", 3.0}, {"r", "b", 3.0}}};
  test::check_contains(report::make_results_page(analyze_text_table(close)).findings[0].answer,
                       "No clear winner. Ahead is b");
}

TEST_CASE("report: a stimulus that is in no condition can still have the best mean") {
  TextTable votes = make_graded_votes(6, 1);
  for (int observer = 0; observer < 6; ++observer)
    votes.rows.push_back({std::format("o{}", observer), "odd", "c0", 5.0, "", Cell()});
  test::check_contains(
      report::make_results_page(analyze_text_table(votes, {.screening = "none"})).findings[0].details.back(),
      "odd: MOS 5.00");
}

TEST_CASE(
    "report: special characters in ids are escaped, and every file is marked as simulated, for each kind of response") {
  for (const TextTable& responses : make_special_character_responses()) {
    CAPTURE(responses.columns[3]);
    const std::vector<report::OutputFile> files = report::render_page_files(
        report::make_results_page(analyze_text_table(responses), {.title = "</title><script>"}));
    check_files(files);
    CHECK(std::ranges::count_if(files, [](const auto& file) { return file.path.ends_with(".svg"); }) >= 2);
    for (const auto& [path, bytes] : files) CHECK_MESSAGE(bytes.find("imulated") != std::string::npos, path);
    for (const char* text : {"&lt;script&gt;", "=1+1", "a_b &amp; 50%", "O&#39;Brien", "椅子", "{{css}}"}) {
      CHECK_MESSAGE(files.back().bytes.find(text) != std::string::npos, text);
    }
  }
}

TEST_CASE("report: degenerate panels give a page without NaN and without a confident winner") {
  const report::Page single_observer_page = report::make_results_page(analyze_text_table(make_graded_votes(1, 1)));
  check_files(report::render_page_files(single_observer_page));
  test::check_contains(single_observer_page.findings[0].answer, "no other observer or content");
  CHECK_FALSE(single_observer_page.findings[0].answer.contains("is better"));

  TextTable unanimous = make_graded_votes(4, 2);
  for (auto& row : unanimous.rows) row[3] = 3.0;
  const report::Page unanimous_page = report::make_results_page(analyze_text_table(unanimous));
  check_files(report::render_page_files(unanimous_page));
  test::check_contains(unanimous_page.findings[0].answer, "all votes have the same score");
}

TEST_CASE("report: with 3,000 stimuli the page stays small and its table has them all") {
  const std::vector<report::OutputFile> files =
      report::render_page_files(report::make_results_page(analyze_text_table(make_graded_votes(8, 500))));
  CHECK(files.back().bytes.size() < 3'000'000);
  const auto table = std::ranges::find(files, "tables/stimuli.csv", &report::OutputFile::path);
  REQUIRE(table != files.end());
  CHECK(std::ranges::count(table->bytes, '\n') == 3001);
}
