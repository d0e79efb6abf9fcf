#include <string>
#include <vector>

#include "analysis/tables/table.h"
#include "tests/analysis/option_context.h"
#include "tests/helpers/checks.h"

using namespace meshjury;

TEST_CASE("CSV guard: formulas are guarded in headers and cells, and numbers are not") {
  CHECK(format_csv({{"@x", "y"}, {{"+a", -2.5}, {"\tb", "-3"}, {" =c", "a=b"}}}) ==
        "\"=\"\"@x\"\"\",y\n\"=\"\"+a\"\"\",-2.5\n\"=\"\"\tb\"\"\",-3\n\"=\"\" =c\"\"\",a=b\n");
  CHECK(format_csv({{"x"}, {{"\r=1"}}}) == "x\n\"'\r=1\"\n");
}

TEST_CASE("CSV guard: guarded text is read back unchanged, also where it exceeds a literal") {
  const std::vector<std::string> ids{"=1+1", "-a \"b\"", "@x,y", "=a\nb", "+" + std::string(300, 'x'), "'=kept"};
  TextTable written{{"stimulus", "score", "=header"}};
  for (const std::string& id : ids) written.rows.push_back({id, -1.0, 2.0});
  const tables::Table table = tables::parse_table(format_csv(written), "guarded.csv", test::option_context);
  CHECK(table.columns[0].texts == ids);
  CHECK(table.columns[2].name == "=header");
}
