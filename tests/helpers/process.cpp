#include "tests/helpers/process.h"

#include <chrono>
#include <thread>

#include <doctest/doctest.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/json.h"
#include "tests/helpers/test_paths.h"

namespace meshjury::test {

Process::Process(const std::vector<std::string>& command, const ProcessOptions& options) {
  const fs::path out_path = logs_.create_file("out", "");
  const fs::path err_path = logs_.create_file("err", "");
  std::vector<std::string> command_line{"env"};
  for (const auto& [name, value] : options.environment) command_line.emplace_back(name).append("=").append(value);
  command_line.insert(command_line.end(), command.begin(), command.end());
  std::vector<char*> argv(command_line.size() + 1);
  for (std::size_t i = 0; i < command_line.size(); ++i) argv[i] = command_line[i].data();

  pid_ = fork();
  REQUIRE(pid_ >= 0);
  if (pid_ > 0) return;
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(open(out_path.c_str(), O_WRONLY), STDOUT_FILENO);
  dup2(open(err_path.c_str(), O_WRONLY), STDERR_FILENO);
  const rlimit file_limit{options.max_file_bytes, options.max_file_bytes};
  if (options.max_file_bytes > 0) setrlimit(RLIMIT_FSIZE, &file_limit);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  const rlimit memory_limit{options.max_memory_bytes, options.max_memory_bytes};
  if (options.max_memory_bytes > 0) setrlimit(RLIMIT_DATA, &memory_limit);
#endif
  if (options.enforce_permissions) prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0);
  if (options.working_directory.empty() || chdir(options.working_directory.c_str()) == 0) execvp(argv[0], argv.data());
  _exit(127);
}

Process::~Process() {
  send_signal(SIGKILL);
  reap_child(0);
}

void Process::reap_child(int flags) {
  if (pid_ > 0 && waitpid(pid_, &wait_status_, flags) == pid_) pid_ = 0;
}

bool Process::is_running() {
  reap_child(WNOHANG);
  return pid_ > 0;
}

void Process::send_signal(int signal) {
  if (is_running()) kill(pid_, signal);
}

bool Process::wait_for_output(std::string_view text, double timeout_s) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(timeout_s);
  for (;;) {
    const bool can_produce_output = is_running() && std::chrono::steady_clock::now() < deadline;
    if (read_stdout().contains(text)) return true;
    if (!can_produce_output) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

ProcessResult Process::wait_for_exit() {
  reap_child(0);
  return {WIFEXITED(wait_status_) ? WEXITSTATUS(wait_status_) : 128 + WTERMSIG(wait_status_), read_stdout(),
          read_stderr()};
}

ProcessResult run_meshjury(std::vector<std::string> arguments, const ProcessOptions& options) {
  arguments.insert(arguments.begin(), get_program_path());
  return Process(arguments, options).wait_for_exit();
}

Json run_meshjury_json(std::vector<std::string> arguments, const ProcessOptions& options) {
  arguments.emplace_back("--json");
  const ProcessResult result = run_meshjury(std::move(arguments), options);
  REQUIRE_MESSAGE(result.exit_status == 0, result.stderr_text);
  return Json::parse(result.stdout_text);
}

}  // namespace meshjury::test
