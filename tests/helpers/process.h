#pragma once

#include <csignal>
#include <map>
#include <string>
#include <vector>

#include "core/json_fwd.h"
#include "tests/helpers/temporary_directory.h"

namespace meshjury::test {

struct ProcessResult {
  int exit_status = 0;  ///< the exit status, or 128 + the signal that ended it
  std::string stdout_text;
  std::string stderr_text;
};

struct ProcessOptions {
  fs::path working_directory;  ///< inherited from the parent if empty
  std::map<std::string, std::string> environment;
  std::size_t max_file_bytes = 0;    ///< if not 0, writing beyond this size fails as on a full disk
  std::size_t max_memory_bytes = 0;  ///< 0 is unlimited; ignored under sanitizers, which reserve terabytes
  bool enforce_permissions = false;  ///< enforces file permissions even for root
};

/// A child process whose output can be read while it runs. It is killed if it outlives this object.
class Process {
 public:
  explicit Process(const std::vector<std::string>& command, const ProcessOptions& options = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  [[nodiscard]] std::string read_stdout() const { return logs_.read_contents("out"); }
  [[nodiscard]] std::string read_stderr() const { return logs_.read_contents("err"); }

  /// Returns false if the process exits or `timeout_s` elapses before `text` appears on its standard output.
  bool wait_for_output(std::string_view text, double timeout_s = 120);
  bool is_running();
  void send_signal(int signal = SIGKILL);
  ProcessResult wait_for_exit();

 private:
  void reap_child(int flags);

  TemporaryDirectory logs_;
  int pid_ = 0;
  int wait_status_ = 0;
};

ProcessResult run_meshjury(std::vector<std::string> arguments, const ProcessOptions& options = {});

/// Adds --json, requires success and parses the output.
Json run_meshjury_json(std::vector<std::string> arguments, const ProcessOptions& options = {});

}  // namespace meshjury::test
