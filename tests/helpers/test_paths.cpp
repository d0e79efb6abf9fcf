#include "tests/helpers/test_paths.h"

#include <cstdlib>

namespace meshjury::test {

std::filesystem::path get_program_path() { return MESHJURY_BINARY; }

std::filesystem::path get_source_path(const std::filesystem::path& relative) { return MESHJURY_SOURCE / relative; }

bool has_reference_data() noexcept {
  const char* directory = std::getenv("MESHJURY_REFERENCE_DATA");
  return directory != nullptr && *directory != '\0';
}

std::filesystem::path get_reference_data_path(const std::filesystem::path& relative) {
  return std::filesystem::absolute(std::getenv("MESHJURY_REFERENCE_DATA") / relative);
}

}  // namespace meshjury::test
