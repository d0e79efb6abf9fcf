#pragma once

#include <string>
#include <vector>

#include "tests/helpers/temporary_directory.h"

namespace meshjury::test {

/// A protocol in a temporary directory. `changes` is a JSON merge patch on an ACR study of one trial, with a small,
/// static sphere, short timings and no dummies.
class Study {
 public:
  explicit Study(const std::string& changes = "{}");

  [[nodiscard]] const TemporaryDirectory& get_directory() const { return directory_; }
  [[nodiscard]] fs::path get_protocol_path() const { return directory_ / "study.json"; }
  [[nodiscard]] fs::path get_database_path() const { return directory_ / "study.sqlite"; }

  /// Returns the command that runs the study for `observer`, or that prompts for an id if `observer` is empty.
  [[nodiscard]] std::vector<std::string> make_run_command(const std::string& observer = "p01") const;

  /// Cells are joined by spaces and rows by "; ".
  [[nodiscard]] std::string query_text(const std::string& sql) const;

 private:
  TemporaryDirectory directory_;
};

/// Returns the "contents" member of a protocol: one sphere with `count` noisy versions.
std::string make_sphere_contents(int count);

}  // namespace meshjury::test
