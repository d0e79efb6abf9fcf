#pragma once

#include <exception>
#include <memory>

#include "src/cli/commands/command_line.h"

namespace CLI {
class App;
}

namespace meshjury::cli {

/// Thrown to end a command successfully after --help.
struct HelpShown : std::exception {};

class Cli11CommandLine : public CommandLine {
 public:
  Cli11CommandLine(const std::string& name, const std::string& summary, const std::string& example,
                   const std::vector<std::string>& arguments);
  ~Cli11CommandLine() override;

  void add_option(const std::string& name, Target target, const std::string& help, const Rules& rules) override;
  void parse_arguments() override;

 private:
  std::unique_ptr<CLI::App> app_;
  std::vector<std::string> reversed_arguments_;
};

}  // namespace meshjury::cli
