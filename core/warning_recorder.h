#pragma once

#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/context.h"

namespace meshjury {

/// Forwards every call to `parent`, which must outlive it, and records the warnings.
class WarningRecorder : public Context {
 public:
  explicit WarningRecorder(const Context& parent) : parent_(parent) {}

  void report_warning(std::string_view message) const override {
    parent_.report_warning(message);
    const std::scoped_lock lock(mutex_);
    warnings_.emplace(message);
  }
  void report_note(std::string_view message) const override { parent_.report_note(message); }
  void report_progress(const ProgressState& state) const override { parent_.report_progress(state); }
  [[nodiscard]] bool is_cancelled() const override { return parent_.is_cancelled(); }
  [[nodiscard]] std::string get_setting_name(Setting setting) const override {
    return parent_.get_setting_name(setting);
  }

  /// Returns the distinct warnings, sorted so that their order does not depend on thread timing.
  [[nodiscard]] std::vector<std::string> get_warnings() const {
    const std::scoped_lock lock(mutex_);
    return {warnings_.begin(), warnings_.end()};
  }

 private:
  const Context& parent_;
  mutable std::mutex mutex_;
  mutable std::set<std::string> warnings_;
};

}  // namespace meshjury
