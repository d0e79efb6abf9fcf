#include "core/spool.h"

#include <format>

#include "tests/helpers/checks.h"
#include "tests/helpers/temporary_directory.h"

namespace meshjury::test {

TEST_CASE("a spool returns data larger than its memory buffer, in order") {
  Spool spool;
  std::string expected;
  for (int line = 0; line < 2500; ++line) {
    const std::string text = std::format("{:1000}\n", line);
    spool.append_text(text);
    expected += text;
  }
  const TemporaryDirectory directory;
  write_file(directory / "long.txt", spool);
  CHECK((directory.read_contents("long.txt") == expected));
}

}  // namespace meshjury::test
