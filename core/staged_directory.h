#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "core/platform/platform.h"

namespace meshjury {

/// Writes a set of files as one transaction. They are written under get_path() and moved into the directory together,
/// so an error or Ctrl-C leaves the directory unchanged. Its other files are preserved.
class StagedDirectory {
 public:
  explicit StagedDirectory(const std::filesystem::path& directory);
  ~StagedDirectory();
  StagedDirectory(const StagedDirectory&) = delete;
  StagedDirectory& operator=(const StagedDirectory&) = delete;

  /// Returns the staging directory to write to until commit_files().
  [[nodiscard]] const std::filesystem::path& get_path() const { return staging_path_; }

  /// Moves the staged files into the directory and removes `obsolete`, whose paths are relative to it. A symlink is
  /// replaced, not followed. Throws InputError if a target is a database or a directory.
  void commit_files(std::span<const std::filesystem::path> obsolete = {});

 private:
  void discard_files() const;

  std::filesystem::path directory_;
  std::filesystem::path staging_path_;
  std::filesystem::path backup_path_;
  std::filesystem::path outermost_created_;
  std::optional<InterruptCallback> interrupt_cleanup_;
};

}  // namespace meshjury
