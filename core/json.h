#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "core/json_fwd.h"

namespace meshjury {

/// Serializes `value`, on one line unless `indent` is given. NaN and infinity become null, and invalid UTF-8 is
/// replaced.
std::string serialize_json(const Json& value, int indent = -1);

inline Json convert_to_nullable_json(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <typename T>
Json convert_to_nullable_json(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace meshjury
