#pragma once

#include <filesystem>

namespace meshjury::test {

std::filesystem::path get_program_path();
std::filesystem::path get_source_path(const std::filesystem::path& relative);

/// Other people's data, found through MESHJURY_REFERENCE_DATA. Mark tests that need it:
///   TEST_CASE("..." * doctest::skip(!has_reference_data()))
bool has_reference_data() noexcept;
std::filesystem::path get_reference_data_path(const std::filesystem::path& relative);

}  // namespace meshjury::test
