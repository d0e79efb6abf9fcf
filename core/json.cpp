#include "core/json.h"

namespace meshjury {

std::string serialize_json(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace meshjury
