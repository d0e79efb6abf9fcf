#include "core/resources.h"

#include <map>
#include <stdexcept>
#include <string>

namespace meshjury {

std::string_view get_resource(std::string_view path) {
  static const std::map<std::string_view, std::string_view> resources = {
#include "resources.inc"
  };
  const auto found = resources.find(path);
  if (found == resources.end()) throw std::logic_error("no resource named " + std::string(path));
  return found->second;
}

std::string_view get_program_version() { return MESHJURY_VERSION; }

}  // namespace meshjury
