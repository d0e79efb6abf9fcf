#include "tests/helpers/temporary_directory.h"

#include <random>

namespace meshjury::test {

// The space and the accent make every test exercise a non-ASCII path with white space.
TemporaryDirectory::TemporaryDirectory()
    : path_(fs::temp_directory_path() / ("meshjury tést " + std::to_string(std::random_device{}()))) {
  fs::create_directory(path_);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TemporaryDirectory::create_file(const fs::path& name, std::string_view bytes) const {
  write_file(path_ / name, bytes);
  return path_ / name;
}

std::string TemporaryDirectory::read_contents(const fs::path& name) const {
  return read_file(path_ / name, UINTMAX_MAX);
}

}  // namespace meshjury::test
