#include "analysis/report/plots/pdf_writer.h"

#include <algorithm>
#include <string>
#include <vector>

#include "analysis/report/page/page.h"
#include "analysis/report/plots/canvas.h"
#include "stimuli/io/image/image_file.h"
#include "tests/helpers/checks.h"

using namespace meshjury;

TEST_CASE("pdf: fonts and images are embedded, text has a Unicode map, and no date is written") {
  const stimuli::Image image{2, 1, {255, 0, 0, 255, 0, 0, 255, 255}};
  const std::string jpeg = stimuli::encode_jpeg(image);
  report::Canvas canvas;
  canvas.draw_text({10, 10}, "<b>chair</b> ) 椅子 كرسي \xff\n");
  canvas.draw_image({0, 20}, 40, jpeg);
  canvas.draw_image({50, 20}, 40, stimuli::encode_png({3, 1, {0, 0, 9, 255, 0, 9, 0, 255, 9, 0, 0, 255}}));
  const report::Drawing drawing = canvas.finish_drawing(400, 100);
  const std::string pdf = report::format_as_pdf(drawing, "");
  CHECK(pdf.starts_with("%PDF-1.4"));
  for (const char* text : {"/MediaBox [ 0 0 300 75 ]", "/FontFile", "/ToUnicode", "/Width 3"})
    CHECK_MESSAGE(pdf.contains(text), text);
  CHECK(pdf.contains(jpeg));
  for (const char* key : {"/CreationDate", "/ModDate", "/Author", "/Title"}) CHECK_MESSAGE(!pdf.contains(key), key);
  CHECK((report::format_as_pdf(drawing, "") == pdf));
}

TEST_CASE("pdf: a page links each figure's PDF, which is marked if the votes are simulated") {
  report::Canvas canvas;
  canvas.draw_marker({5, 5}, {});
  report::Page page{.origin = report::Origin::simulated, .sections = {{"Scores"}}};
  page.sections[0].add_block(report::Figure{"dot", "A caption.", canvas.finish_drawing(10, 10)});
  const std::vector<report::OutputFile> files = report::render_page_files(page);
  test::check_contains(files.back().bytes, R"(href="figures/dot.pdf">PDF<)");
  const auto pdf = std::ranges::find(files, "figures/dot.pdf", &report::OutputFile::path);
  REQUIRE(pdf != files.end());
  CHECK(pdf->bytes.contains("/Subject (Simulated observers, not people)"));
  CHECK(pdf->bytes.contains("/FontFile"));  // the mark is the only text
}
