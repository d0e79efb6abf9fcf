#include <cstdlib>

#include "analysis/report/output/output.h"
#include "core/files.h"
#include "core/json.h"
#include "core/random.h"
#include "tests/analysis/option_context.h"
#include "tests/analysis/results/helpers.h"
#include "tests/helpers/test_paths.h"

using namespace meshjury;
using namespace meshjury::test;

TEST_CASE("a corrupt table either gives valid JSON or throws InputError") {
  const std::vector<std::string> tokens = {"", "", ",", "\n", "\"", "0", "1", "-", "1e9", "NA", "u1", "a", "é", "\\"};
  const std::vector<std::string> models = {"", "", "dmos", "bias-removed", "p910"};
  for (const char* name : {"long.csv", "wide.csv", "traces.csv", "naming.csv", "graded.csv", "choices.csv",
                           "rankings.csv", "thresholds.csv"}) {
    const std::string seed = read_file(get_source_path("tests/fuzz/seeds/table") / name, 1 << 16);
    Random random(1);
    int analysed_count = 0;
    for (int iteration = 0; iteration < 300; ++iteration) {
      std::string text = seed;
      for (std::size_t edit_count = random.draw_index(5); edit_count > 0 && !text.empty(); --edit_count) {
        const std::size_t position = random.draw_index(text.size());
        const std::size_t length = random.draw_index(random.draw_bernoulli(0.2) ? 40 : 3);
        text.replace(position, length, tokens[random.draw_index(tokens.size())]);
      }
      results::Options options{.model = models[random.draw_index(models.size())]};
      options.choices.bootstrap_sample_count = 20;
      CAPTURE(text);
      try {
        const results::Analysis analysis = analyze_text(text, options);
        CHECK(Json::accept(report::format_as_json(analysis)));
        CHECK(report::format_as_text(analysis, {test::option_context}).find("nan") == std::string::npos);
        ++analysed_count;
      } catch (const InputError& error) {
        CHECK(std::string_view(error.what()).size() > 20);
      }
    }
    CHECK(analysed_count > 20);
  }
}
