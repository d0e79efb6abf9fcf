#pragma once

#include <string>
#include <vector>

#include "core/json_fwd.h"
#include "tests/helpers/process.h"

namespace meshjury::test {

/// study.json, with two contents of three versions each, and its database study.db with simulated observers.
struct SmallStudy {
  /// `settings` are further keys of the protocol, as a JSON object.
  SmallStudy(const std::string& method, int observer_count, const std::string& settings = "{}");

  /// Runs meshjury in the study's directory.
  [[nodiscard]] ProcessResult run_command(std::vector<std::string> arguments) const;
  [[nodiscard]] Json run_json(std::vector<std::string> arguments) const;

  /// Executes `sql` directly on study.db, bypassing the program.
  void execute_sql(const std::string& sql) const;

  TemporaryDirectory directory;
};

}  // namespace meshjury::test
