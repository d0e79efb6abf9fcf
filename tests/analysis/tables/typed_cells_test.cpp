#include <cmath>
#include <vector>

#include "analysis/tables/selection.h"
#include "analysis/tables/table.h"
#include "tests/analysis/option_context.h"
#include "tests/helpers/checks.h"

using namespace meshjury;

TEST_CASE("typed numbers are not parsed from text, and keep their rows when others are removed") {
  // As text, 1.234 would be ambiguous in a table whose other column has a decimal comma.
  const TextTable cells{{"label", "score"},
                        {{std::string("2,5"), 7.0}, {std::string("007"), 1.234}, {std::string("7"), Cell()}}};
  tables::Table table = tables::convert_to_table(cells, "typed", test::option_context);
  CHECK(table.columns[0][1] == "007");
  CHECK(table.parse_numbers(table.columns[1])[1] == 1.234);

  tables::filter_rows(table, {false, true, true});
  const std::vector<double> scores = table.parse_numbers(table.columns[1]);
  REQUIRE(scores.size() == 2);
  CHECK(scores[0] == 1.234);
  CHECK(std::isnan(scores[1]));
}
