#include "core/text.h"

#include <algorithm>

#include "core/hash.h"
#include "core/random.h"
#include "core/text_table.h"
#include "core/unicode.h"
#include "tests/helpers/checks.h"

namespace meshjury::test {

TEST_CASE("parse_number accepts only text that is entirely a finite number") {
  CHECK(parse_number("+1.5e2") == 150);
  for (const char* text : {"", "1,5", "1.5x", "nan", "inf", "1e999", "+-1", " 1"}) CHECK_FALSE(parse_number(text));
}

TEST_CASE("any number round-trips exactly through its text") {
  Random random(1);
  for (int i = 0; i < 1000; ++i) {
    const double number = random.draw_normal() * std::pow(10, random.draw_uniform(-20, 20));
    CHECK(parse_number(format_cell(number)) == number);
  }
}

TEST_CASE("ids sort in natural order") {
  std::vector<std::string> ids{"o10", "o2", "p1", "o02", "o"};
  std::ranges::sort(ids, is_naturally_less);
  CHECK(join_strings(ids, " ") == "o o02 o2 o10 p1");
  ids = {"n-0.001", "n-1", "n-0.25", "n-0.0005", "n-0.3", "n-0"};
  std::ranges::sort(ids, is_naturally_less);
  CHECK(join_strings(ids, " ") == "n-0 n-0.0005 n-0.001 n-0.25 n-0.3 n-1");
}

TEST_CASE("a similar word gets a suggestion and a dissimilar one does not") {
  const std::vector<std::string> keys{"lighting", "background", "extent_px"};
  CHECK(format_suggestion("ligthing", keys) == " Did you mean 'lighting'?");
  CHECK(format_suggestion("Extent", keys) == " Did you mean 'extent_px'?");
  CHECK(format_suggestion("zebra", keys).empty());
}

TEST_CASE("case folding ignores letter case and the encoding of accents") {
  CHECK(fold_case("CAFE\u0301") == fold_case("caf\u00e9"));
  CHECK(fold_case("Straße") == fold_case("STRASSE"));
  CHECK(fold_case("cafe") != fold_case("café"));
}

TEST_CASE("CSV follows RFC 4180, and for Excel text stays text") {
  const TextTable table{{"id", "score"}, {{"007", 1.5}, {"a,\"b\"", Cell()}, {"=1+1", -2.0}}};
  CHECK(format_csv(table) == "id,score\n007,1.5\n\"a,\"\"b\"\"\",\n\"=\"\"=1+1\"\"\",-2\n");
  CHECK(format_csv(table, CsvDialect::excel_german) ==
        "\xEF\xBB\xBFid;score\r\n\"=\"\"007\"\"\";1,5\r\n\"a,\"\"b\"\"\";\r\n\"=\"\"=1+1\"\"\";-2\r\n");
}

TEST_CASE("the generator and the hash give their published values") {
  Random random(1234567);  // SplitMix64's usual test vector
  CHECK(random.draw_uint64() == 6457827717110365317ULL);
  CHECK(random.draw_uint64() == 3203168211198807973ULL);
  CHECK(hash_bytes("") == "99aa06d3014798d86001c324468d497f");  // xxh128sum of an empty file
}

}  // namespace meshjury::test
