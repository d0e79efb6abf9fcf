#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/json.h"
#include "experiment/model/diagnostics.h"

namespace meshjury::experiment {

/// Parses JSON with comments, and records each value's line and each duplicate key in `diagnostics`. Throws InputError
/// for a syntax error or if the nesting exceeds the limit.
Json read_json(const std::string& text, Diagnostics& diagnostics);

/// A value in a document, with its JSON pointer. A value that the schema rejected counts as absent, so that reading can
/// continue and find the remaining errors.
class Node {
 public:
  Node(const Json& root, Diagnostics& diagnostics) : Node(&root, "", diagnostics) {}

  explicit operator bool() const { return value_ != nullptr; }
  const Json& operator*() const { return *value_; }
  const Json* operator->() const { return value_; }

  Node operator[](const std::string& key) const;

  /// Returns the elements of an array, or any other value as a single element.
  [[nodiscard]] std::vector<Node> get_elements() const;

  /// Returns whether the value is present and has no error at any depth.
  [[nodiscard]] bool is_valid() const { return value_ != nullptr && !diagnostics_->has_errors_within(pointer_); }

  [[nodiscard]] std::string get_string() const { return value_ ? value_->get<std::string>() : std::string(); }

  /// Leaves `target` unchanged if the value is absent.
  template <typename T>
  void read_value(T& target) const {
    if (value_) target = value_->get<T>();
  }
  template <typename T>
  void read_value(std::optional<T>& target) const {
    if (value_) target = value_->get<T>();
  }

  void report_error(const std::string& message) const { diagnostics_->add_error(pointer_, message); }
  void report_warning(const std::string& message) const { diagnostics_->add_warning(message); }

 private:
  Node(const Json* value, std::string pointer, Diagnostics& diagnostics);

  const Json* value_;
  std::string pointer_;
  Diagnostics* diagnostics_;
};

}  // namespace meshjury::experiment
