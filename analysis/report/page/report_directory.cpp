#include "analysis/report/page/report_directory.h"

#include <algorithm>
#include <format>
#include <map>

#include "core/error.h"
#include "core/files.h"
#include "core/hash.h"
#include "core/staged_directory.h"
#include "core/text.h"

namespace meshjury::report {
namespace {

constexpr std::string_view manifest_name = ".meshjury-report";

using ReportManifest = std::map<std::string, std::string>;  // the hash of each path

bool is_report_path(std::string_view path) {
  if (path.starts_with("figures/") || path.starts_with("tables/")) path.remove_prefix(path.find('/') + 1);
  return !path.empty() && !path.starts_with('.') && path.find_first_of("/\\:") == std::string_view::npos;
}

ReportManifest read_report_manifest(const fs::path& directory) {
  ReportManifest written;
  if (!fs::exists(directory / manifest_name)) return written;
  for (const std::string& line : split_string(read_file(directory / manifest_name, 1 << 24), '\n')) {
    const std::size_t space = line.find(' ');
    if (space == std::string::npos) continue;
    const std::string path(trim_whitespace(std::string_view(line).substr(space)));
    if (is_report_path(path)) written[path] = line.substr(0, space);
  }
  return written;
}

void write_report_manifest(const fs::path& directory, const ReportManifest& written) {
  std::string text;
  for (const auto& [path, hash] : written) text += std::format("{}  {}\n", hash, path);
  write_file(directory / manifest_name, text);
}

// Returns an empty string for a directory or a symbolic link, which no report writes.
std::string hash_regular_file(const fs::path& path) {
  return fs::is_regular_file(fs::symlink_status(path)) ? hash_file(path) : std::string();
}

}  // namespace

std::vector<std::string> write_report_directory(const fs::path& directory, const std::vector<OutputFile>& files,
                                                std::span<const fs::path> inputs) {
  for (const fs::path& required_directory : {directory, directory / "figures", directory / "tables"}) {
    if (fs::exists(required_directory) && !fs::is_directory(required_directory)) {
      throw InputError("{}: is a file, and the report needs a directory there; choose another output",
                       required_directory.string());
    }
  }
  ReportManifest previous_manifest = read_report_manifest(directory);
  ReportManifest new_manifest;
  std::vector<const OutputFile*> changed;
  std::vector<std::string> conflicting_paths;
  for (const OutputFile& file : files) {
    const fs::path path = directory / file.path;
    const std::string hash = hash_bytes(file.bytes);
    const std::string existing_hash = hash_regular_file(path);
    new_manifest[file.path] = hash;
    if (existing_hash == hash) continue;
    validate_output_path(path, inputs);
    const bool is_unmodified_report_file = !existing_hash.empty() && previous_manifest[file.path] == existing_hash;
    if (fs::exists(fs::symlink_status(path)) && !is_unmodified_report_file) conflicting_paths.push_back(file.path);
    changed.push_back(&file);
  }
  if (!conflicting_paths.empty()) {
    throw InputError(
        "{}: the report would overwrite what it did not write, or what was edited since: {}. Move or rename that, or "
        "choose another directory",
        directory.string(), join_truncated(conflicting_paths));
  }

  StagedDirectory staged(directory);
  for (const OutputFile* file : changed) write_file(staged.get_path() / file->path, file->bytes);
  std::vector<fs::path> obsolete;
  std::vector<std::string> kept;
  for (const auto& [name, hash] : previous_manifest) {
    const fs::path path = directory / name;
    if (new_manifest.contains(name) || !fs::exists(path)) continue;
    std::error_code missing_input;
    const bool is_input =
        std::ranges::any_of(inputs, [&](const fs::path& input) { return fs::equivalent(input, path, missing_input); });
    if (is_input) continue;
    if (hash == hash_regular_file(path)) {
      obsolete.emplace_back(name);
    } else {
      kept.push_back(name);
    }
  }
  write_report_manifest(staged.get_path(), new_manifest);
  staged.commit_files(obsolete);
  return kept;
}

}  // namespace meshjury::report
